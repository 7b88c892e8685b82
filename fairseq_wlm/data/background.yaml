# Model-written English sentences that most assistants have nothing to do with, one to a line.
# Training leaves their embeddings where the encoder had them, and every fourth is held out to set
# the threshold for out of scope. Any that is close to a user's examples is ignored.

small_talk: |
  hello there
  good evening everyone
  thanks a lot
  okay then
  never mind
  sorry about that
  who is this
  are you a real person
  what do you mean
  that's not what i said
  hang on a second
  yes of course
  no not really
  maybe later
  see you tomorrow
  oh dear
  well done
  good luck with that
  one two three testing
  is anybody there
  good night
  pardon me
  that is very kind of you
  after you
  happy new year
  fair enough
  no idea
  bless you

fragments: |
  come here
  over there on the left
  the blue one
  last summer
  my brother
  quite a lot
  about half
  not yet
  something else
  anyway
  bananas
  geography
  umbrella
  london
  purple
  football
  homework
  elephant
  plastic bags
  garden fence
  a wooden spoon
  the day before
  next door
  chapter nine
  seventeen
  copper wire
  a bit further down
  marmalade
  those ones
  upstairs
  a pair of scissors
  the other way round

overheard: |
  the dog has been barking all morning
  put your shoes on we are leaving
  have you brushed your teeth yet
  she said she would be here by now
  i left my keys on the kitchen table
  he never listens to a word i say
  we should paint that wall in the spring
  mind the step on your way out
  whose turn is it to do the dishes
  grandma is coming to stay next month
  i didn't sleep well because of the storm
  they moved to the coast after he retired
  stop pulling your sister's hair
  that was the funniest thing i have ever seen
  i can't believe she actually did it
  it smells like something is burning
  my knee has been hurting since the weekend
  the neighbours are having another party
  could you pass me the salt
  i think the baby is finally asleep
  who left the gate open
  the bins go out tonight
  your tea is getting cold
  he is still in the shower
  we ran into her at the market
  don't slam the door
  it was cheaper when i was young
  they have finally fixed the fence

broadcast: |
  the minister declined to comment on the report
  police have closed the bridge in both directions
  and he scores in the final minute of the match
  stay with us we'll be right back after the break
  shares fell sharply in early trading
  scientists have found a new species of frog
  thousands of people gathered in the main square
  the jury will return its verdict on monday
  thank you for watching and don't forget to subscribe
  our next guest needs no introduction
  the ship sank off the northern coast in a gale
  once upon a time there lived an old fisherman
  the river flows south through a wide valley
  water expands when it freezes
  the castle was rebuilt in the fourteenth century
  most spiders have eight eyes
  fold the paper in half and cut along the line
  the committee meets twice a year
  please stand clear of the closing doors
  the results are shown in the second table
  the harvest was the poorest in a decade
  rescue teams worked through the night
  she takes the lead on the last lap
  the novel was published after his death
  bees can fly several miles from the hive
  this programme contains flashing images
  talks between the two sides have broken down
  the glacier has retreated every year

questions: |
  why is the sky blue
  how far away is the nearest star
  who painted the ceiling of that chapel
  when did the roman empire fall
  what do penguins eat
  how do volcanoes form
  which is the longest river in asia
  how many bones are in the human hand
  what language do they speak in brazil
  who invented the bicycle
  why do cats purr
  what is the plot of hamlet
  how does a vaccine work
  what causes the tides
  who won the election
  how tall can an oak tree grow
  what are the rules of chess
  is a tomato a fruit
  what is the square root of eighty one
  how old is the universe
  what is a black hole
  who built the first lighthouse
  how do birds find their way home
  what does a magistrate do
  why does iron rust
  where do pearls come from
  how is paper made
  what is the difference between a moth and a butterfly

tasks: |
  how do i get a wine stain out of a shirt
  how can i fix a dripping tap
  what is the best way to learn the guitar
  how do i train a puppy to sit
  when should i plant potatoes
  how do i tie a bow tie
  what should i wear to a wedding
  how can i lose some weight
  how do i sharpen a knife
  what is a good name for a hamster
  help me write a cover letter
  teach me to draw a horse
  write a poem about autumn
  explain the offside rule
  summarise this article for me
  recommend a good detective novel
  give me some ideas for a birthday present
  show me pictures of mountains
  find a plumber in my area
  translate this into italian
  how do i fold a fitted sheet
  make up a riddle for me
  how do i get my toddler to eat vegetables
  check my spelling in this paragraph
  how can i stop snoring
  plan a treasure hunt for the children
  what is the trick to whistling
  show me how to knit a scarf

errands: |
  i need a lawyer
  i want to apply for a job
  i would like to renew my passport
  can i rent a boat for the day
  do you sell bicycles
  where can i buy stamps
  is the museum open on sundays
  i am looking for a two bedroom flat
  book me a haircut
  i need to see a dentist
  my laptop won't turn on
  the printer is out of ink again
  my car is making a strange noise
  the wifi keeps dropping
  there is a wasp nest in the roof
  i forgot to water the plants
  the washing machine is leaking
  my tooth aches
  someone has parked across my drive
  the lift is broken
  i want to enrol in an evening class
  the drain is blocked
  do you repair watches
  i would like to adopt a kitten
  my glasses are scratched
  can i hire a tuxedo
  we need a quote for new windows
  the library book is overdue

commands: |
  will it rain this afternoon
  play some jazz
  turn off the bedroom lamp
  wake me at seven
  how long is the flight to tokyo
  what's on at the cinema
  send a message to my mother
  get me a taxi to the station
  how do i bake bread
  what is my bank balance
  order a large pizza
  what was the score last night
  add eggs to the shopping list
  where is the nearest petrol station
  tell me a joke
  what time is it in sydney
  read me the headlines
  reserve a table for four
  take a photo
  open the garage door
  start the vacuum cleaner
  zoom in on the map
  print two copies
  feed the fish
  skip this chapter
  lower the blinds
  record the next episode
  count my steps

chat: |
  i am so bored
  i love you
  you are useless
  this is ridiculous
  i feel a bit lonely today
  do you believe in ghosts
  what is your favourite colour
  how was your weekend
  let's talk about something different
  i was only joking
  you have a lovely voice
  i had the strangest dream
  guess what happened to me
  i am in a terrible mood

unfinished: |
  so anyway like i was saying
  and then the other one just sort of
  well it depends on whether they
  no the thing is that we never
  i mean if you think about it
  because of the way it was
  which is why in the end
  right so where were we
  but only if it's not too
  as far as i know
  and after that we just
  or was it the one with the
  not that it matters but
  so then he goes

personal: |
  my name is daniel
  i am thirty four years old
  i live near the harbour
  i work as a nurse
  we have two children and a cat
  i used to play the violin
  my favourite season is winter
  i have never been abroad
  today is my day off
  i just got back from the gym
  can you mow the lawn
  can you do my taxes
  do you know my cousin
  could you lend me a ladder
  will you marry me
  is it safe to swim here
  are there any wolves in scotland
  does this come with batteries
  should i quit my job
  was that an earthquake
  i grew up on a farm
  i am left handed
  would you like to dance
  has anyone seen my hat
