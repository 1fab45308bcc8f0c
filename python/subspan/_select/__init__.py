"""Makes the choices that the caller left open, without labels."""
