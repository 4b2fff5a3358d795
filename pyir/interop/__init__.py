"""Bridges to other libraries. Each is a module that imports its library, so import it by name."""
