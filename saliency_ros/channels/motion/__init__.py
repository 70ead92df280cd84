"""The motion channel: what moves by itself."""
