"""Reads back what a picture shows."""

from xml.etree import ElementTree


def shown(svg):
    """Return each node's lines of text, and the edges as (upper node, lower node)."""
    nodes, edges = {}, set()
    for group in ElementTree.fromstring(svg).iterfind(".//{*}g"):
        title = group.findtext("{*}title")
        if group.get("class") == "node":
            lines = group.iterfind(".//{*}text")
            nodes[title] = [line.text.replace("\xa0", " ") for line in lines]
        elif group.get("class") == "edge":
            edges.add(tuple(title.split("->")))
    return nodes, edges
