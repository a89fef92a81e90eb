import os
from typing import Any

import click

from annae_server.cli import needs_extra
from annae_server.commands.records.risk import attention, compare, score, train
from annae_server.commands.records.vectors import draw_map, embed, nearest, patients


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # TensorFlow announces oneDNN whatever its log level.
        os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
        with needs_extra("analytics"):
            from annae_analytics.records.patients import RecordsError

            try:
                return super().invoke(ctx)
            except RecordsError as error:
                raise click.ClickException(str(error)) from error


@click.group(
    cls=_Group,
    commands=[train, score, compare, attention, embed, nearest, draw_map, patients],
    context_settings={"show_default": True},
)
def records() -> None:
    """Learn code embeddings and risk models from coded records.

    EVENTS is a table with one code a row, or a folder or zip file of OMOP CDM tables.
    """
