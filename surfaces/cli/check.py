"""`staffroom check`: validate a company file or a package, and say what it would do. It opens no database."""

from surfaces.cli import company_file
from surfaces.cli.output import say, say_json


def run(path: str, as_json: bool) -> None:
    review = company_file.review(path)
    if as_json:
        say_json(review["company"])
        return
    say(f"{path} is valid. {review['summary']}")
    say(review["text"])
    if idle := review["company"]["not_acted_on"]:
        say(f"These keys are kept, but not acted on: {', '.join(idle)}.")
