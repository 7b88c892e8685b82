version: "3.1"
rules:
  - rule: greet
    steps: [{intent: greet}, {action: utter_greet}]
  - rule: balance
    steps: [{intent: balance}, {action: utter_balance}]
  - rule: ask again
    steps: [{intent: nlu_fallback}, {action: utter_unsure}]
  - rule: begin a payment
    steps: [{intent: pay}, {action: payment_form}, {active_loop: payment_form}]
  - rule: end a payment
    condition: [{active_loop: payment_form}]
    steps:
      - action: payment_form
      - active_loop: null
      - slot_was_set: [{requested_slot: null}]
      - action: utter_paid
