"""Render the server-side pages of a study from Jinja templates."""

from http import HTTPStatus

from flask import Response, request
from jinja2 import Environment, PackageLoader
from markdown_it import MarkdownIt
from markupsafe import Markup

from explorer.common.text import format_sentence
from explorer.domain.events import FrozenModel
from explorer.studies.config.questionnaires import CREDITS
from explorer.studies.config.schema import ExitName, ExitPage, Study
from explorer.studies.web import urls
from kg_cache import TopicTrailError

EXIT_HEADINGS_AND_TEXTS: dict[ExitName, tuple[str, str]] = {
    "finished": ("Thank you", "You have finished the study."),
    "declined": ("Thank you for your time", "You chose not to take part. Nothing about you has been stored."),
    "screened_out": ("The study ends here", "From your answers, you cannot go on with it. Thank you for your time."),
    "withdrawn": ("You have withdrawn", "Your answers and everything that you explored have been deleted."),
    "full": ("The study is full", "Every place is taken. If someone leaves, one may come free later."),
}

# Without HTML and images, a study's text cannot make the browser contact another host.
_markdown = MarkdownIt("commonmark", {"html": False}).disable("image")
_templates = Environment(
    loader=PackageLoader("explorer.studies.web"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)
_templates.filters["markdown"] = lambda text: Markup(_markdown.render(text))
_templates.filters["inline_markdown"] = lambda text: Markup(_markdown.renderInline(text))
_templates.globals |= {"credits": CREDITS, "urls": urls}


class ParticipantPage(FrozenModel):
    """What a client needs to act on a page. A request that accepts only JSON gets this in place of the HTML."""

    heading: str
    exit_name: ExitName | None = None
    hidden_fields: dict[str, str] | None = None  # None if the page has no form
    question_names: tuple[str, ...] = ()


def render_template(name: str, study: Study, **variables: object) -> str:
    return _templates.get_template(f"{name}.html").render(study=study, **variables)


def render_page(
    name: str, study: Study, page: ParticipantPage, status: HTTPStatus = HTTPStatus.OK, **variables: object
) -> Response:
    """Respond with the template `name`. If `variables` has a `participant`, the page links to their withdrawal."""
    if request.accept_mimetypes.best == "application/json":
        return Response(page.model_dump_json(), status, mimetype="application/json")
    return Response(render_template(name, study, page=page, **variables), status)


def render_message_page(
    study: Study, heading: str, text: str, status: HTTPStatus = HTTPStatus.OK, **variables: object
) -> Response:
    return render_page("message", study, ParticipantPage(heading=heading), status, text=text, **variables)


def render_exit_page(study: Study, exit_name: ExitName, **variables: object) -> Response:
    (heading, default_text), exit_page = EXIT_HEADINGS_AND_TEXTS[exit_name], study.exits.get(exit_name, ExitPage())
    page = ParticipantPage(heading=heading, exit_name=exit_name)
    return render_page(
        "message", study, page, HTTPStatus.OK, text=exit_page.text or default_text, exit_page=exit_page, **variables
    )


def render_error_page(study: Study, error: TopicTrailError) -> Response:
    text = f"{format_sentence(error)} What you did earlier is safe. Please reload this page in a moment."
    return render_message_page(study, "Something is wrong on our side", text, HTTPStatus.SERVICE_UNAVAILABLE)


def disable_caching(response: Response) -> Response:
    """The Back button must lead to the current step, not to a cached form that was already submitted."""
    response.cache_control.no_store = True
    return response


def strip_markdown(markdown: str) -> str:
    """Return the text without markup, with a space for each line or block break."""
    tokens = (token for block in _markdown.parse(markdown) if block.children for token in (*block.children, block))
    return "".join(
        token.content if token.type in ("text", "code_inline") else "" if token.nesting else " " for token in tokens
    ).strip()
