drink:
  closed: true
  values:
    - latte
    - mocha
    - espresso
    - cappuccino
    - americano
    - cortado
    - flat white
    - hot chocolate
    - green tea
    - {value: iced mocha, synonyms: [cold mocha]}
size: {closed: true, values: [small, medium, {value: large, synonyms: [big]}]}
milk: {closed: true, values: [soy milk, oat milk, whole milk, almond milk]}
payee: {values: [Katy Parrow, Evan Oslo]}  # Open: a name that is not here stays as it was heard.
amount: {type: money}
day: {type: date}
