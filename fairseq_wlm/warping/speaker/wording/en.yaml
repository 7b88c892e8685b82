# What the simulated speaker says in English. It is model-written, and belongs to no domain.
#
# A section has a phrase on each line. `(a|b)` is a choice, and `(a|)` is optional. A field in
# braces is a part of the example, and a line is used only if the example has all of its fields.
# For `can you turn off the lamp`:
#
#   {request}  can you turn off the lamp     {do}     turn off the lamp
#   {rest}     off the lamp                  {thing}  the lamp
#   {particle} off                           {state}  off, or else the form {done}
#   {value}    any slot's words              and each form of the verb that `endings` names

# How to take an example apart.

endings: # For each form of a verb that is not in `verbs`: the first pattern that fits is replaced.
  verb: [["$", ""]]
  infinitive: [["$", ""]]
  done: [["e$", "ed"], ["(?<=[^aeiou])y$", "ied"], ["$", "ed"]]
  doing: [["(?<=[^e])e$", "ing"], ["$", "ing"]]

verbs: | # Their forms, in the order of `endings`.
  bring bring brought bringing
  buy buy bought buying
  cut cut cut cutting
  dim dim dimmed dimming
  do do done doing
  drop drop dropped dropping
  find find found finding
  freeze freeze frozen freezing
  get get got getting
  give give given giving
  hold hold held holding
  keep keep kept keeping
  leave leave left leaving
  make make made making
  pay pay paid paying
  put put put putting
  read read read reading
  run run run running
  sell sell sold selling
  send send sent sending
  set set set setting
  show show shown showing
  shut shut shut shutting
  skip skip skipped skipping
  stop stop stopped stopping
  take take taken taking
  tell tell told telling
  transfer transfer transferred transferring
  wake wake woken waking
  write write written writing

no_verbs: |
  i i'm i'd i'll we we'd you he she they there can could would will do may might must all no yes
  in on at to for from with of by if and or but hi hello hey ok okay thanks thank good

politeness: |
  (please|hey|hi|hello|ok|okay|now|just|kindly)
  (hey|hi|ok|okay) please

before_action: |
  (can|could|would|will) you (please|just|)
  (can|could|may) (i|we) (please|)
  (i|we) (want|need|would like|have|wish) (you|) to
  (i'd|we'd) (like|love) (you|) to
  (i wanna|let's|let me|go ahead and|help me|time to|it's time to)

before_thing: |
  (i|we) (want|need|would like|will have|will take)
  (i'd|we'd) (like|love)
  (i'll|we'll) (have|take|get)
  (can|could|may) (i|we) (please|) (get|have)
  (give|get|bring|make) (me|us)

particles: |
  (on|off|up|down|out|back|open|shut)

pronouns: |
  (me|us)

do: |
  {infinitive} {rest}

getting: |
  (get|get me|make|make me|order|bring|give me|add|put in) {thing}

# Wording that changes nothing.

sounds: |
  (uh|um|er|erm|hmm|ah|uhh|umm|eh|mm)

fillers: |
  (uh|um)
  (uh|um|er|erm|hmm|ah|uhh|umm|eh|mm)
  (uh|um|er|hmm) (uh|um|like|yeah|well|so)
  (like|you know|well|so|yeah|okay|oh|kind of|sort of|basically|maybe|just)
  (um|uh|hmm|) (let me see|let me think|let's see|let's say|i think|i guess)
  (um|uh|) (what's it called|what was it|whatsit|you know the|what do you call it|how do you say)
  (um|uh|) (hang on|one second|one sec|just a sec|give me a second|bear with me)

openings: |
  (hi|hello|hey|hiya|howdy|yo) (there|again|)
  (good morning|good afternoon|good evening|morning|evening)
  (ok|okay|alright|all right|right|so|well|now|oh|yeah|yes|yep|sure) (so|then|now|)
  (please|just|quick|quickly|kindly)
  (excuse me|pardon me|sorry|sorry to bother you|sorry to be a pain|sorry about this) (but|)
  (actually|oh actually|you know what|oh wait|wait|oh no|no worries|no problem)
  (if you don't mind|if it's not too much trouble|if it's no trouble|if you wouldn't mind|if you can)
  (when you get a chance|when you have a moment|whenever you're ready|when you can)
  (no rush|no hurry|not urgent|it's not urgent) (but|)
  (before i forget|so i don't forget|i almost forgot|i nearly forgot|while i remember)
  (do me a favour and|do me a favor and|be a dear and|be so kind and|i have a request)
  (one more thing|another thing|last thing|first of all|by the way|listen|look)
  (i'm in a hurry|i'm running late|i don't have much time|i haven't got long|i can't wait) (so|)
  (it's been a long day|i'm tired|i'm not feeling great|i didn't sleep well|it's getting late) (so|)
  (i'm not sure but|i don't know|i can't decide|i'm not fussy|i don't usually do this but)
  (i can't do it myself|i'm not at home|i can't reach|i don't feel like getting up|my hands are full) (so|)
  (we have guests|i'm heading out|i just got back|it's the weekend|it's my birthday) (so|)
  (nothing fancy|nothing special|the usual|same as always|as usual|like last time) (just|)
  (it's|it is|it's not|it isn't) (very|too|really|a bit|so|) (warm|cold|dark|bright|late|early|loud|quiet|busy|nice) (in here|today|outside|) (so|)
  (my|the|our) (friend|mum|boss|neighbour|baby|guest|dog|taxi) (is|isn't) (here|coming|asleep|waiting|home|ready) (so|)
  (nobody's|no one is|everyone's|we're|they're|we won't be) (here|home|using it|ready|leaving|back|hungry) (so|)
  (why not|go on then|fine|great|perfect|thanks|cool)
  (how are you|how's it going|hope you're well|are you there)

closings: |
  please
  (please|thanks|thank you|cheers|ta|thanks a lot|thank you so much|please and thank you)
  (for me|for us) (please|thanks|)
  (now|right now|right away|straight away|asap|real quick|quickly) (please|)
  (if you don't mind|if you wouldn't mind|if that's not a problem|if it's not too much trouble)
  (if it's no bother|if it isn't a hassle|if that's okay|if possible|if you can|if you could|if that's alright)
  (when you can|when you get a chance|whenever you're ready|when you have a second)
  (no rush|no hurry|no pressure|no worries|no big deal|take your time)
  (that's all|that's it|that'll be all|nothing else|and nothing else|that's everything) (thanks|)
  (would you|will you|could you|won't you|okay|alright|yeah)
  (would be great|would be nice|that would be lovely|sounds good|i'd appreciate it|much appreciated)
  (actually|i think|i guess|i suppose|why not|then|again|as well|too|this time)
  (because|) (i'm in a hurry|i'm running late|i don't have time|i can't wait|i can't be bothered)
  (because|) (i'm tired|i'm not well|i didn't get to it|i haven't had the chance|i never remember)
  (so i don't forget|before i forget|so i don't have to|before it's too late|don't forget)
  (i don't mind waiting|i'm not in a rush|i don't care how|it doesn't matter how|i'm not fussy)
  (i can't stand it|i can't take it anymore|it's driving me mad|i need it|it's important|it's about time)
  (you're the best|have a nice day|good night|bye|sorry for the trouble|sorry)
  (before|until|while|when|since) (we go|i leave|they arrive|it gets late|you're there|i'm out|the others get here)
  (like always|as usual|same as last time|as soon as you can|without delay|no matter what)

requests: |
  (can|could|would|will) you (please|just|maybe|possibly|) {do}
  (can|could) you (please|) {do} for me
  (would|do) you mind {doing} {rest}
  (do you think you could|i was wondering if you could|i wonder if you could|any chance you could) {do}
  (why don't you|why not|how about you|won't you|can't you just|why don't we) {do}
  (don't forget to|do not forget to|remember to|make sure to|make sure you|be sure to) {do}
  (i want you to|i need you to|i'd like you to|i'd like to|i want to|i need to|i have to|i've got to) {do}
  (let's|go ahead and|just|you can|you could|you should|time to|try to|i think i'll|i'm going to) {do}
  (i'd appreciate it if you could|it would be great if you could|would you be able to|is it possible to) {do}
  (how about|what about|i wouldn't mind|i feel like) {doing} {rest}
  {thing} (can you|please|just|) {verb} (it|them|that) {particle}
  (you know|as for|about|it's about) {thing} (can you|please|just|) {verb} (it|them|that) {particle}
  (i wouldn't say no to|i could do with|any chance of|how about|i'd love|i'm after|let's have) {thing} {particle}
  (i can't wait to|i'm ready to|i've decided to|i'd love to) {do}

# A value is taken back. The right one follows.

corrections: |
  no
  (no|no no|nope|nah|oh no|uh no|um no|er no)
  (no wait|wait no|wait|oh wait|no hang on|hang on|hold on|no hold on|hang on no)
  (sorry|no sorry|oh sorry|sorry no|um sorry|excuse me|pardon|my bad|my mistake|oops|whoops|oops no)
  (i mean|i meant|no i mean|sorry i mean|sorry i meant|no i meant|uh i mean|oops i meant|i meant to say)
  (actually|no actually|actually no|or actually|well actually|oh actually|wait actually|um actually)
  (actually|no|wait|sorry|no wait|oh|or|) (make that|make it|let's make it|better make it|can you make that)
  (actually|no|wait|sorry|) (change that to|change it to|switch that to|swap that for|can i change that to)
  (actually|no|wait|) (let's do|let's go with|go with|let's say|i'll go with|i'll take|i'd prefer|i'd rather have)
  (or rather|rather|or better|better yet|or better still|or no|or maybe better|or even better)
  (scratch that|strike that|forget that|cancel that|scrap that|ignore that|never mind) (make it|)
  (correction|that's wrong|wrong one|no that's not right|not that|no not that|not that one|that's not it)
  (on second thought|on second thoughts|second thoughts|come to think of it|thinking about it) (make it|)
  (i changed my mind|i've changed my mind|changed my mind|i take that back) (make it|)
  (that should be|it should be|no it's|sorry it's|i should say|that is to say|what am i saying)

afterthoughts: |
  (instead|instead|then|after all|rather)

restarts: |
  (no|no no|no wait|wait no|wait|oh wait|hang on|no hang on)
  (sorry|no sorry|oops|oops no|my mistake|i mean|sorry i mean|i meant|no i mean)
  (actually|no actually|actually no|or rather|or better)
  (scratch that|forget that|cancel that|never mind|forget it|ignore that|no leave it) (just|)
  (on second thought|i changed my mind|let me start again|let me start over)

withdrawals: |
  (no|actually|oh|wait|no wait|actually no|you know what|) (never mind|nevermind|forget it|forget that|forget about it)
  (no|actually|oh|wait|no wait|sorry|) (cancel that|cancel|cancel it|scratch that|scrap that|ignore that|undo that)
  (no|actually|wait|no wait|actually no|on second thought|oh) (don't|do not|don't bother|don't do that|don't do it)
  (no|actually|wait|no wait|actually no|nah|on second thought) (leave it|skip it|stop|hold off|drop it|leave it as it is)
  (no|actually|) (forget all that|cancel all that|cancel everything|ignore all of that|none of that)
  (actually no|wait no|no no no|oh no|no wait no|nah|actually nah|or not|or maybe not|no thanks)
  (no|actually|wait|) (i changed my mind|i've changed my mind|i take that back|just kidding|only joking)
  (no|actually|wait|on second thought) (not now|not yet|not today|maybe later|better not|let's not|no need)
  (no|actually|wait|oh) (i'll do it myself|it's fine|i'm good|i don't need it|i don't want it|it's already done)

# A value is ruled out.

omissions: | # An extra is to be left out.
  no {value}
  (with|but|and|but with|just|definitely|absolutely) no {value}
  (but|) without (any|the|) {value}
  without {value}
  (but|and|just|) (hold|skip|drop|lose|omit|forget|cut|ditch|remove|nix) the {value}
  (but|and|) (leave out|leave off|take off|take out|keep out) the {value}
  (but|and|) leave the {value} (out|off)
  (but|and|) (don't|do not|please don't) (add|put|use|include|put in|give me) (any|the|) {value}
  (but|and|) i (don't|do not) (want|need|like|take) (any|the|) {value}
  (but|) (i can't have|i'm allergic to|i hate|i'm off|i'm avoiding|i can do without) {value}
  (minus|minus the|zero|sans|free of|none of the|nothing with|not with|never|avoid) {value}
  {value} free
  no need for (any|the|) {value}
  no {value} (in it|on it|in that|at all|for me|though|this time|today)
  (no|without) {value} (or|nor|and no) anything

contrasts: | # Another value is wanted in its place.
  not {value}
  not {value} (though|this time|please|like last time)
  (and|but|definitely|just|and definitely|but please) not {value}
  (instead of|rather than|in place of|as opposed to) {value}
  (but|and|) (never|nothing like|don't use|don't touch|i don't mean|i didn't say|i don't want) {value}
  (but|and|) leave {value} (alone|as it is|be|out of it)

exceptions: |
  except (for|) {value}
  (but|but not|just not|only not|though not) {value}
  (apart from|other than|besides|aside from|outside of|excluding|save for|bar|minus|not counting|with the exception of) {value}
  (but|and|) (skip|leave|leave out|spare|ignore|avoid|exclude|keep) {value}
  (as long as it's not|that isn't|unless it's|so long as it isn't) {value}

prefaces: | # It comes before the value that is wanted.
  not {value}
  not {value} (but|just|only|this time)
  (instead of|rather than) {value}
  (i don't want|forget|never mind|skip|no not) {value}

everything: |
  (everything|all of them|all|anything|every one|everywhere|everyone|the whole lot|all the others|any of them|whatever)

oddments: |
  (ice|lid|bag|box|label|receipt|extras|frills|fuss|delay|fee|ads|sound|noise|wrapping|straw|topping|sauce)
  (salt|foam|nuts|plastic|paper|stops|changes|notes|music|pictures|additives|colour|flavour|decoration)

# No request at all.

negations: |
  (don't|do not) {do}
  (don't|do not|dont) {do}
  (please|no|just|whatever you do|for now|wait|actually) (don't|do not) {do}
  (don't|do not) {do} (yet|just yet|today|now|anymore|again|after all|until i say so|whatever you do)
  (never|never ever|don't ever|don't you dare|don't you|don't even) {do}
  i (don't|do not|didn't|never) (want|need) (you|) to {do}
  (i'd rather not|i'd rather you didn't|i'd prefer not to|i'd prefer you not|let's not|better not|best not to) {do}
  (no need to|there's no need to|you don't need to|you don't have to|it's not necessary to|no reason to) {do}
  you (shouldn't|should not|must not|mustn't|can't|may not|better not|are not allowed to|needn't) {do}
  (make sure you don't|be sure not to|try not to|remember not to|be careful not to|i told you not to|i said don't) {do}
  (i didn't ask you to|i never asked you to|i didn't mean to|i never said to|nobody asked you to|i didn't say) {do}
  (i decided not to|i'm not going to|i won't|i'm not ready to|i no longer want to|i refuse to|we're not going to) {do}
  (under no circumstances|on no account|no way should you|it's too early to|it's a bad idea to) {do}
  (can|could|would) you (please|) not {do}
  (stop|quit|avoid|skip|cancel|refrain from|hold off on|hold off|forget about|never mind|wait before) {doing} {rest}
  (don't bother|don't go|no point|no more|don't worry about|i changed my mind about|i don't feel like|i'm not) {doing} {rest}
  i (don't|do not) (want|need) {thing} (anymore|after all|any more|today|)
  i (don't|do not) (want|need) {thing} {state}
  (i no longer want|i no longer need|i didn't order|i didn't ask for|i never asked for|i never wanted|i won't be needing) {thing}
  (cancel|please cancel|can you cancel|i want to cancel|i'd like to cancel|undo|call off|void|abort) {thing}
  cancel (my|the|that) {value} (order|request|)
  (forget|forget about|never mind|scratch|scrap|skip|no need for|hold off on|i'll pass on|i changed my mind about) {thing}
  (forget|never mind|scratch|scrap|skip|strike|take back|i'll skip) (the|that|my) {value}
  (no|no more|not the) {value} (for me|today|thanks|after all|this time)
  (leave|don't touch) {thing} (alone|as it is|be)
  {thing} (should not be|shouldn't be|must not be|doesn't need to be|is not to be) {state}
  {thing} (is not what i want|isn't needed|was a mistake|can wait|is off the table)

questions: |
  (is|are) {thing} {state}
  (is|are) {thing} (still|already|currently|now|really) {state}
  (is|are) {thing} {state} (yet|already|right now|or not|at the moment)
  (is|are) {thing} {done} {particle}
  (is|are) (the|any|all the|my|any of the) {value} {state}
  (was|were|isn't|aren't) {thing} {state}
  (has|have) {thing} been {done} (yet|)
  (why|when|how long|since when) (is|was|are|has) {thing} {state}
  (which|what|how many) (of|) {thing} (is|are) {state}
  (can you tell me|tell me|do you know|check|can you check|i wonder|let me know|i want to know|see) (if|whether) {thing} (is|are) {state}
  (what's the|what is the|tell me the) (status|state|price|cost|size) of {thing}
  did (you|i|we|someone|anyone|somebody) (already|just|really|) {do}
  did (you|i) (remember to|forget to|manage to|ask you to) {do}
  (have|has) (you|i|we|anyone) (already|) {done} {rest} (yet|)
  (who|who just|who was it that) {done} {rest}
  (why|when|how|where|what time|how often) did (you|i|we|it) (last|) {do}
  (why|when) (would|do|does|can't|didn't|will) (i|it|anyone) {do}
  (how do i|how can i|how would i|how does one|how do you|what's the best way to|where do i|where can i) {do}
  (tell me|show me|explain|i wonder|teach me) how to {do}
  (check|confirm|check that) {thing} (is|are) {state}
  (should i|should we|do i need to|do i have to|do you think i should|am i allowed to|shall i) {do}
  (what happens if|what would happen if|what if|will it matter if|what happens when|is it bad if) (i|you|we) {do}
  (is it safe to|is it a good idea to|is it expensive to|is it free to|is it hard to|is it worth it to|is it too late to) {do}
  (how much does it cost to|how long does it take to|how much is it to|is there a fee to|what does it mean to|how long would it take to) {do}
  (are you|were you|why are you|is it|is someone|is anyone) (still|) {doing} {rest}
  (are you going to|were you about to|do you know how to|do you ever|do people usually) {do}
  (how much is|how much are|how much for|how much would it be for|what do you charge for|what's the price of) {thing}
  (how much does|what does|what would) {thing} cost
  (what is|what's|what exactly is|what's in|what comes with|what goes into|where is|where's|how big is|how good is) {thing}
  (how many|how much) (are there|is there|things are|is left) in {thing}
  (is|are|was) {thing} (any good|good|popular|available|expensive|ready|free|safe|new|strong|working|on its way)
  (does|do) {thing} (have|come with|contain|include|need|work with) {value}
  (do you have|do you sell|do you offer|have you got|is there|are there any|do you do|do you support) {value}
  (what is|what's|who is|what does it mean by|tell me about|what do you think of|have you heard of) {value}
  (what's the difference between|which is better) {value} (and|or) (the other one|the rest|the usual)
  (what|which) (kind of|kinds of|sizes of|types of|other) {value} (do you have|are there|is that)
  (would you recommend|do you like|can you describe|can you explain|how do you rate) {thing}

remarks: |
  (i|we|he|she|they|someone|my friend|my wife|my husband|my mum) (already|just|) {done} {rest}
  (i|we|he|she|they|you) {done} {rest} (yesterday|earlier|last week|this morning|last time|by mistake)
  (i|we|they) (usually|always|often|sometimes|used to|normally) {do}
  (i might|i may|maybe i'll|one day i'll|i was going to|i'm still deciding whether to) {do} (later|someday|at some point)
  (he told me to|she wants to|they said they would|my friend likes to|it's hard to|it's easy to|people like to) {do}
  (i|we|you) {done} {rest}
  {thing} (is|are|was|were) (now|still|) {state}
  (he|she|my friend|somebody|{value}) {done} (me|us) {rest}
  (it|he|she|somebody|the other one) (keeps|kept|forgot about|has been|started) {doing} {rest}
  (last time|yesterday|earlier|once|) (they|he|you|someone) (forgot to|tried to|had to|refused to|managed to) {do}
  (thanks for|thank you for|i remember|i regret|he keeps|i was thinking about) {doing} {rest}
  {thing} (is|was|are) already {state}
  {thing} (was|were) (great|terrible|too expensive|lovely|not bad|fine) (yesterday|last time|)
  (i had|i tried|i loved|my friend had|i saw|i heard about) {thing} (yesterday|last week|last time|once)

# Two requests. An empty choice joins them with no word.

conjunctions: |
  and
  (and|and also|plus|and then|as well as|along with|together with)

joiners: |
  and
  and
  and (then|also)
  (then|also|plus|next|oh and|oh and also|but|but also|but then)
  (and after that|after that|and afterwards|and while you're at it|and when that's done|and one more thing)
  (|and)

turns: | # One of the two is a ban.
  (but|and|just|)
  (but|instead|)
