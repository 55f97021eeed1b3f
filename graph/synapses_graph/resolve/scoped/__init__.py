"""Resolve names in a language whose scopes have implicit receivers and extensions, as Kotlin's do.

There, a name does not mean the nearest definition, but the nearest one that fits the receiver and the arguments. So a
use's row carries its scope and its arguments, and evaluates to the one definition that the compiler would choose.
"""
