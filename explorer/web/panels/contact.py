"""The form that asks the operator for the contact that Wikimedia wants in the User-Agent header."""

from explorer.web.components import Component, create_custom_component, html
from explorer.web.widgets import VALUE_PLACEHOLDER, build_aria_attributes, build_request_attributes


def render_contact_prompt(graph_title: str) -> Component:
    text = (
        f"{graph_title} allows only 10 searches a minute to a program that names no contact. Give an e-mail address"
        " or a web address to lift that. It is stored on this server and sent to the service with each request."
    )
    form = create_custom_component(
        "TextForm", label="Contact", placeholder="you@example.org", request={"contact": VALUE_PLACEHOLDER}
    )
    decline = html.Button("No, thanks", className="button quiet", **build_request_attributes(contact=""))
    return html.Section([html.P(text), form, decline], **build_aria_attributes(label="Contact for the service"))
