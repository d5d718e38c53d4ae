BOT_NAME = "newsspider"
COMMANDS_MODULE = "newsspider.commands"
