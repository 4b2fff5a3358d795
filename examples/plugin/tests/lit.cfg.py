from pyir.testing import configure_lit

configure_lit(globals(), "bits")
