# A small Rasa project, all model-written. docs/rasa.md holds a conversation with it.
recipe: default.v1
assistant_id: bank
language: en
pipeline:
  - name: DucklingEntityExtractor
    dimensions: [amount-of-money, time, number]
policies:
  - name: RulePolicy
