"""Telling people: messages are made from the library, and sent within the limits of each service."""
