nlu:
  url: http://localhost:5055
