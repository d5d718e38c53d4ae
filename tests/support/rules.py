from newsspider.rules.files import parse_rules


def written(text, file="rules.toml"):
    return parse_rules({file: text}, file)
