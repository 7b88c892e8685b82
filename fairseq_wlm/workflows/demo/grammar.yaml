# The demo's corpus: requests to a voice assistant. It is model-written, and so are its labels.
# {slot} takes a value from the list of that name, and {slot:list} from another list.
# Each intent's last pattern is kept for the test split, and the one before it for validation.

openings: ["", "", "", please, hey, could you, um, okay now, i want you to, go ahead and]
closings: ["", "", "", "", please, for me, thanks, if you can, right away]

values:
  city: [paris, lisbon, oslo, cairo, new york, san diego, cape town, kyoto, lima, glasgow,
         hong kong, buenos aires, dublin, madrid, nairobi, salt lake city, vienna, seoul]
  day: [today, tomorrow, tonight, on monday, on tuesday, next wednesday, this thursday, on friday,
        next saturday, on sunday, this weekend, the day after tomorrow]
  time: [six am, seven thirty, noon, midnight, eight fifteen, half past nine, ten pm, five o'clock,
         a quarter to four, eleven forty five, two in the afternoon]
  genre: [jazz, blues, folk, reggae, opera, techno, hip hop, heavy metal, piano music, country]
  room: [kitchen, bedroom, hallway, garage, office, living room, dining room, attic, guest room]
  colour: [red, blue, green, orange, purple, pink, warm white, pale yellow]
  item: [milk, eggs, apples, rice, coffee, batteries, olive oil, brown bread, orange juice,
         paper towels, green tea, soap]
  list: [shopping, grocery, picnic, camping, party, weekly]
  contact: [my sister, my brother, the dentist, the landlord, mum, dad, my neighbour, the office]
  message: [i am running late, dinner is ready, call me back, the train is delayed, see you soon,
            we are out of milk, i will be home at noon, happy birthday]

intents:
  book_train:
    - book a train from {origin:city} to {destination:city} {day}
    - find me a train to {destination:city} from {origin:city}
    - get a ticket to {destination:city} {day} at {time}
    - reserve a seat on the train leaving {origin:city} at {time}
    - look for trains from {origin:city} {day}
    - buy a train ticket for a trip to {destination:city}
    - find a seat to {destination:city} leaving {origin:city} {day}
    - book me a ticket {day} from {origin:city} to {destination:city} at {time}
  get_weather:
    - tell me the weather in {city} {day}
    - check if it will rain {day} in {city}
    - find the forecast for {city}
    - tell me how cold it gets {day} at {time}
    - look up the temperature in {city} at {time}
    - check the weather {day}
    - get me the forecast {day} in {city}
    - tell me if it will be cold in {city} {day}
  set_alarm:
    - set an alarm for {time} {day}
    - wake me up at {time}
    - make sure i am up {day} by {time}
    - add an alarm {day} at {time} in the {room}
    - ring the alarm at {time}
    - get me out of bed at {time} {day}
    - wake me {day} at {time}
    - set the alarm in the {room} for {time}
  play_music:
    - play some {genre}
    - put on {genre} in the {room}
    - start a {genre} playlist at {time}
    - let me hear some {genre} {day}
    - find a station that plays {genre}
    - play music in the {room}
    - put on a {genre} station
    - play {genre} in the {room} at {time}
  set_lights:
    - turn the {room} lights {colour}
    - make the lights in the {room} {colour}
    - switch on the lamp in the {room} at {time}
    - set the lights to {colour}
    - dim the {room} lights {day}
    - change the lamp to {colour} at {time}
    - turn on the lights in the {room}
    - set the {room} lamp to {colour} {day}
  add_to_list:
    - add {item} to the {list} list
    - put {item} and {item} on my list
    - note that we need {item}
    - write {item} on my {list} list {day}
    - update the {list} list with {item}
    - remember to buy {item} {day}
    - put {item} on the {list} list
    - add {item} and {item} to my {list} list
  send_message:
    - tell {contact} that {message}
    - send a text to {contact} saying {message}
    - text {contact} {message}
    - write to {contact} at {time}
    - let {contact} know {message}
    - send {contact} a message {day}
    - message {contact} that {message}
    - send a message to {contact} that {message}
