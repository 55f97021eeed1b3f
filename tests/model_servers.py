"""Start the real Ollama and llama-server that `scripts/install-test-models` installs, on free loopback ports."""

import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import psutil

from workspace import PATIENCE, lacking

MODEL = "smol"
# With one thread a model is far faster on busy cores than with all.
MODELFILE = '''FROM {weights}
TEMPLATE """{{{{- range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''


def installed():
    folder = Path(os.environ.get("SYNAPSES_TEST_MODELS", ""))
    if not (folder.name and (folder / "SmolLM2-135M/model.safetensors").exists()):
        lacking("SYNAPSES_TEST_MODELS does not name a folder that scripts/install-test-models has filled")
    return folder.resolve()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, environment, ready_url, log):
    with log.open("wb") as output:
        process = psutil.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        deadline, status = time.monotonic() + PATIENCE, 0
        while status != 200:
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
            with suppress(httpx2.TransportError):
                status = httpx2.get(ready_url, trust_env=False).status_code
        yield
    finally:
        with suppress(psutil.NoSuchProcess):
            for started in [*process.children(recursive=True), process]:
                started.kill()
        process.wait()


@contextmanager
def ollama(home):
    """Yield its URL, and the model's file, which is a plain GGUF."""
    program, address = str(installed() / "ollama/bin/ollama"), f"127.0.0.1:{free_port()}"
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "OLLAMA_HOST": address, "OLLAMA_NO_CLOUD": "1"}
    with running([program, "serve"], environment, f"http://{address}/api/version", home / "ollama.log"):
        (home / "Modelfile").write_text(MODELFILE.format(weights=(installed() / "SmolLM2-135M").resolve()))
        options = {"env": environment, "cwd": home, "check": True, "capture_output": True, "text": True}
        subprocess.run([program, "create", MODEL, "--quantize", "q8_0"], **options)
        shown = subprocess.run([program, "show", MODEL, "--modelfile"], **options).stdout
        yield f"http://{address}", re.search(r"(?m)^FROM (.*)", shown)[1]


@contextmanager
def llama_server(home, weights, key, context):
    port = free_port()
    command = [str(installed() / "llama/bin/llama-server"), "-m", weights, "--host", "127.0.0.1", "--port", str(port)]
    command += [
        "-c",
        str(context),
        "-np",
        "1",
        "-t",
        "1",
        "--offline",
        "--override-kv",
        "tokenizer.ggml.pre=str:smollm",
    ]
    environment = {"HOME": str(home), "LLAMA_API_KEY": key}
    with running(command, environment, f"http://127.0.0.1:{port}/health", home / "llama.log"):
        yield f"http://127.0.0.1:{port}"
