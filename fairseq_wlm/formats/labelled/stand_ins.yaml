# Model-written values for the lists that templates leave open. They teach a model where such a
# value stands in a sentence, and are never an answer themselves.

# For {name}, by domain.
devices:
  light: ["{area} lamp", "{area} light", "{area} lights", desk lamp, reading light, chandelier, led strip, night light,
    floor lamp, spotlights, pendant, porch lantern, fairy lights, wall sconce, hue go, cosy nook, main bulb, downlights]
  switch: ["{area} switch", "{area} plug", "{area} outlet", coffee maker, kettle, space heater, pond pump, charger,
    dehumidifier, towel rail, printer, smart socket 2]
  fan: ["{area} fan", desk fan, extractor, tower fan, air purifier, cooker hood, box fan, ventilation]
  cover: ["{area} blinds", "{area} shade", "{area} curtain", "{area} window", skylight, roller shutter, patio awning,
    east blind, driveway gate, carport door, right drape, velux]
  valve: ["{area} valve", water valve, gas shutoff, sprinkler, irrigation line, mains water]
  lock: ["{area} door", "{area} lock", back door, side gate, deadbolt, shed padlock, patio door, smart lock]
  climate: ["{area} thermostat", "{area} radiator", thermostat, heat pump, air conditioner, ecobee, underfloor heating]
  media_player: ["{area} speaker", "{area} tv", television, stereo, soundbar, sonos, chromecast, radio, projector, kodi]
  input_boolean: [guest mode, holiday mode, quiet hours, away flag]
  scene: [movie night, sunset glow, dinner time, relax, bright morning, romantic, focus]
  script: [bedtime routine, leave home, good morning, feed the cat, wake up, evening wind down]
  button: [doorbell, restart button, reset filter, garage opener]
  vacuum: [roomba, robot, robovac, dusty, "{area} vacuum", hoover]
  lawn_mower: [mower, automower, lawn robot, shaun, grass cutter]
  todo: [chores, groceries, errands, packing, homework, work tasks, hardware store]
  weather: [oslo, lisbon, new york, the cabin, tokyo, cape town]
  person: [alex, mum, priya, tom, grandpa, lucia, sam, wei]
  sensor: ["{area} temperature", "{area} humidity", battery level, power usage, air quality, tank level, rain gauge]
  binary_sensor: ["{area} motion", "{area} window", "{area} door", leak sensor, smoke alarm, mailbox, presence sensor]

# For any other list, by its name.
lists:
  area: [kitchen, bedroom, living room, bathroom, office, hall, garage, dining room, nursery, study, garden, lounge, den,
    master bedroom, laundry, porch, pantry, kids room, workshop, conservatory, back yard, spare room, gym, landing]
  floor: [upstairs, downstairs, ground floor, top floor, first floor, third floor, lower level, attic, cellar, main level]
  timer_name: [pasta, eggs, laundry, tea, oven, rice, workout, nap, bread dough, parking, screen time, roast chicken]
  shopping_list_item: &items [milk, bananas, toilet paper, olive oil, two lemons, dog food, coffee beans, batteries, rye bread,
    washing up liquid, take out the bins, call the plumber, water the plants, pay rent, book the dentist, mow the lawn]
  todo_list_item: *items
  search_query: [jazz, miles davis, the rolling stones, abbey road, morning news, lo fi beats, taylor swift, the crown,
    bohemian rhapsody, my workout mix, dark side of the moon, star wars, planet money, rain sounds, here comes the sun, abba]
  message: [lunch is on the table, time to go, the taxi is here, come downstairs, i am on my way, good night everyone,
    we leave in ten minutes, the film is starting]
  zone: [home, work, school, gym, office, airport, supermarket, park, away]

# For a list that has none of those names.
anything: [apples, blue moon, grandma, the big one, weekly report, paris, something for tonight, green tea, robin,
  a walk in the park, number nine, winter coat, hello there, chocolate cake recipe]

# For a slot of one of our types. Those under `digits` suit any language.
types:
  number: [two, five, twelve, twenty, forty five, a hundred]
  ordinal: [first, second, third, fifth, tenth]
  money: [twenty dollars, $45, 12 euros, a hundred pounds]
  date: [tomorrow, today, friday, next monday, march third, the 12th of june]
  time: [noon, seven pm, half past six, 8 am, nine thirty]
  duration: [ten minutes, an hour, two days, 45 seconds, a week]
  period: [last week, this month, since monday]
digits:
  number: ["2", "5", "12", "20", "45", "100"]
  ordinal: ["1.", "2.", "3."]
  money: ["$20", "12 €", "£45"]
  date: ["2025-03-04", "2024-11-21"]
  time: ["7:30", "12:00", "18:45"]
  duration: ["10 min", "2 h"]
  period: ["2025"]

# For another tool's built-in type whose name has one of these words.
kinds:
  city: &places [paris, chicago, new york, oslo, san diego, mumbai, leeds, cape town]
  address: *places
  country: [france, japan, brazil, new zealand, kenya]
  name: &people [alex, priya, tom, lucia, sam carter, wei chen]
  person: *people
  color: [red, blue, green, white, purple]
  room: [kitchen, bedroom, living room, garage]

# For a slot that has a pattern.
codes: [AB1234, "48213", X7K 2PQ, "90017 55", ZT-804, "7731"]
