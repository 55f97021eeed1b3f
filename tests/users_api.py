"""A small server for the tests of the HTTP clients to send their requests to."""

USERS_API = """
#- api.py
from flask import Flask
app = Flask(__name__)
@app.get("/api/users")
def users(): ...
@app.post("/api/users")
def create(): ...
@app.delete("/api/users/<int:id>")
def remove(id): ...
"""
