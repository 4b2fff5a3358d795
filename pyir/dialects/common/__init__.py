"""Traits, syntax and rewrites that several dialects share, and that yours may use too."""
