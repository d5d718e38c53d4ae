"""Pure decisions about sites that scripts build: when to render, and how to do without it next time."""
