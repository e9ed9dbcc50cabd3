"""The Jinja environment behind every page."""

from collections.abc import Mapping
from functools import lru_cache

import jinja2

from reportgen.model.finding import Finding, Refused


def environment(overrides: Mapping[str, str] | None = None) -> jinja2.Environment:
    """An override replaces the template of its name, and can extend the original as `default/<name>`."""
    return _environment(tuple(sorted((overrides or {}).items())))


def filled(template: str, overrides: Mapping[str, str], /, **values: object) -> str:
    try:
        return environment(overrides).get_template(template).render(values)
    except jinja2.TemplateError as error:
        if not overrides:
            raise
        message = f"The configured templates ({', '.join(overrides)}) could not be filled in: {error}."
        raise Refused(Finding("bad_template", "error", message, "Correct the template, and run again.")) from None


@lru_cache(maxsize=4)
def _environment(overrides: tuple[tuple[str, str], ...]) -> jinja2.Environment:
    packaged = jinja2.PackageLoader("reportgen.templates", "")
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader(
            [jinja2.DictLoader(dict(overrides)), packaged, jinja2.PrefixLoader({"default": packaged})]
        ),
        autoescape=True,
        extensions=["jinja2.ext.do"],
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Compiling the templates takes longer than all else in a small report but the PDF.
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern="reportgen-%s.cache"),
    )
