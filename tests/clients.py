"""The server on a port of the loopback address, and a browser to open pages in."""

import asyncio
import http.client
import json
import os
import shutil
import subprocess
from contextlib import closing, contextmanager
from dataclasses import dataclass

import jsonschema
import pytest
from selenium import webdriver
from wyoming.client import AsyncTcpClient

from support import BIN


@dataclass
class Server:
    process: subprocess.Popen
    port: int

    def ask(self, path, body=None, **headers):
        raw = json.dumps(body).encode() if isinstance(body, dict) else body
        with closing(http.client.HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("GET" if raw is None else "POST", path, raw, headers)
            response = connection.getresponse()
            return response.status, json.loads(response.read())

    def wyoming_port(self):
        return int(self.process.stderr.readline().rpartition(":")[2])

    def checked(self, path, body):
        """The answer must be as the OpenAPI description says."""
        status, answer = self.ask(path, body)
        _, described = self.ask("/openapi.json")
        response = described["paths"][path]["post"]["responses"][str(status)]
        jsonschema.validate(answer, described | response["content"]["application/json"]["schema"])
        return status, answer


@contextmanager
def serving(model, *flags, **variables):
    command, env = [BIN / "wlm", "serve", model, "--port", "0", *flags], os.environ | variables
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            announced = process.stderr.readline()
            assert announced.startswith("Serving on http://127.0.0.1:"), announced
            yield Server(process, int(announced.rpartition(":")[2]))
        finally:
            process.kill()


def wyoming_replies(port, *events):
    """The first event that comes back."""

    async def exchange():
        async with AsyncTcpClient("127.0.0.1", port) as client:
            for each in events:
                await client.write_event(each)
            return await asyncio.wait_for(client.read_event(), 60)

    return asyncio.run(exchange())


def chromium(*more_flags):
    program, driver = map(shutil.which, ("chromium", "chromedriver"))
    if not (program and driver) and not os.environ.get("CI"):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = (
        "headless disable-gpu disable-quic disable-background-networking disable-component-update"
    )
    for flag in (*flags.split(), *more_flags, *["no-sandbox"] * (os.geteuid() == 0)):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(driver))
