version: "3.1"
intents: [greet, pay, balance, inform, affirm, deny]
entities: [account, payee, amount-of-money, time]
slots:
  account: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: account}]}
  payee: {type: text, influence_conversation: false, mappings: [{type: from_entity, entity: payee}]}
  amount: {type: any, mappings: [{type: from_entity, entity: amount-of-money}]}
  day: {type: any, mappings: [{type: from_entity, entity: time}]}
forms:
  payment_form:
    required_slots: [payee, amount, day, account]
responses:
  utter_greet:
    - text: What can I do for you?
      buttons:
        - {title: Pay someone, payload: /pay}
        - {title: My savings, payload: '/balance{{"account": "savings"}}'}
  utter_balance: [{text: "Your {account} account is in credit."}]
  utter_ask_payee: [{text: "Whom shall I pay?"}]
  utter_ask_amount: [{text: "How much?"}]
  utter_ask_day: [{text: "When?"}]
  utter_ask_account:
    - text: From which account?
      buttons:
        - {title: Checking, payload: '/inform{{"account": "checking"}}'}
        - {title: Savings, payload: '/inform{{"account": "savings"}}'}
  utter_paid: [{text: "I will pay {payee} {amount} from {account} on {day}."}]
  utter_unsure: [{text: "Sorry, I did not get that."}]
