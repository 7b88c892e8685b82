version: "3.1"
nlu:
  - intent: greet
    examples: |
      - hello
      - hi there
      - good morning
      - hey
      - good evening
      - hi
      - hello again
      - hey there
  - intent: pay
    examples: |
      - i want to pay someone
      - make a payment
      - pay [Robin](payee)
      - send twenty dollars to [Alex](payee)
      - transfer $40 to [Kim](payee) tomorrow
      - pay [Sam](payee) from my [checking](account) account
      - send money to [Robin](payee) on monday
      - can you pay [Alex](payee) fifty dollars
      - i need to send some money
      - move $15 from [savings](account) to [Kim](payee)
  - intent: balance
    examples: |
      - what is my balance
      - how much is in my [savings](account) account
      - show my [checking](account) balance
      - how much money do i have
      - check my balance
      - tell me the balance of [savings](account)
      - what's left in [checking](account)
      - balance please
  - intent: inform
    examples: |
      - [Robin](payee)
      - to [Kim](payee)
      - it's for [Sam](payee)
      - thirty dollars
      - $12
      - a hundred dollars please
      - tomorrow
      - next tuesday
      - on the fifth of may
      - today please
      - [checking](account)
      - from [savings](account)
      - sixty five dollars
      - this saturday
  - intent: affirm
    examples: |
      - yes
      - yes please
      - that's right
      - correct
      - sure
      - go ahead
  - intent: deny
    examples: |
      - no
      - no thanks
      - that's wrong
      - nope
      - not now
      - certainly not
