"""Hold a conversation through Rasa 3.6 itself, and record what it sent, and what the bot said.

Run it in Rasa's own environment, as docs/rasa.md says:
python tests/rasa_conversation.py RASA_MODEL URL tests/fixtures/rasa-turns.jsonl
"""

import asyncio
import json
import sys
from pathlib import Path

from rasa.core.agent import Agent
from rasa.core.http_interpreter import RasaNLUHttpInterpreter
from rasa.utils.endpoints import EndpointConfig

TURNS = (
    "hello",
    "/pay",
    "to Alex",
    "not forty dollars",
    "seventy five dollars",
    "on the third of march 2031",
    '/inform{"account": "savings"}',
    "/restart",
    '/balance{"account": "checking"}',
    "what is the capital of peru",
)


async def converse(model, url, out):
    interpreter, sent = RasaNLUHttpInterpreter(EndpointConfig(url, token="sesame")), []
    post = interpreter.session.post
    interpreter.session.post = lambda url, json: sent.append(json) or post(url, json=json)
    agent = Agent.load(model, http_interpreter=interpreter)
    lines = []
    for text in TURNS:
        replies = [each["text"] for each in await agent.handle_text(text, sender_id="caller")]
        lines.append(json.dumps({"sent": sent.pop(), "replies": replies}) + "\n")
    Path(out).write_text("".join(lines))
    await interpreter.session.close()


if __name__ == "__main__":
    asyncio.run(converse(*sys.argv[1:]))
