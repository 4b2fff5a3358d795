"""The bundled dialects. Each is imported the first time that its name is met."""
