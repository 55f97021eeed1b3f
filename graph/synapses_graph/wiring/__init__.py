"""Routes, requests and templates: the ways in which an application is wired by strings. It knows no framework."""
