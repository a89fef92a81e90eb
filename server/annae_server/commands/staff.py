from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from annae_server.schema import StaffAccount
    from annae_server.staff.access_log import Actor


@click.group()
def staff() -> None:
    """Manage staff accounts, also while the server runs."""


@staff.command("list")
def list_accounts() -> None:
    """Show every account."""
    from sqlalchemy import select

    from annae_server.schema import StaffAccount

    with _transaction() as (session, _):
        for account in session.scalars(select(StaffAccount).order_by(StaffAccount.username)):
            state = "active" if account.active else "disabled"
            totp = "totp" if account.totp_enabled else "-"
            click.echo("\t".join((account.username, account.role, state, totp, account.display_name)))


@staff.command()
@click.argument("username")
@click.option("--role", type=click.Choice(["desk", "admin"]), default="desk", show_default=True)
@click.option("--name", default="", help="The person's name, as the console shows it.")
def add(username: str, role: str, name: str) -> None:
    """Add an account and print its temporary password."""
    from annae_nlp.text import clean
    from annae_server.schema import Role
    from annae_server.staff import accounts, passwords

    password_hash = passwords.hash_password(password := passwords.generate())
    with _transaction() as (session, actor):
        accounts.create(
            session,
            actor,
            username,
            display_name=clean(name),
            role=Role(role),
            password_hash=password_hash,
            temporary=True,
        )
    click.echo(f"Temporary password, good for {accounts.TEMPORARY_PASSWORD_DAYS} days: {password}")


@staff.command()
@click.argument("username")
def reset_password(username: str) -> None:
    """Print a temporary password.

    This also ends the account's sessions and lifts its lock.
    """
    from annae_server.staff import accounts, passwords

    password_hash = passwords.hash_password(password := passwords.generate())
    with _changing(username) as (session, actor, account):
        accounts.reset_password(session, actor, account, password_hash)
    click.echo(f"Temporary password, good for {accounts.TEMPORARY_PASSWORD_DAYS} days: {password}")


@staff.command()
@click.argument("username")
def reset_totp(username: str) -> None:
    """Turn off the second step, after a lost phone."""
    from annae_server.staff import accounts

    with _changing(username) as (session, actor, account):
        accounts.reset_totp(session, actor, account)
    click.echo(f"{account.username} now signs in with a password alone.")


@staff.command()
@click.argument("username")
def disable(username: str) -> None:
    """Stop an account from signing in, and end its sessions."""
    _set_active(username, active=False)


@staff.command()
@click.argument("username")
def enable(username: str) -> None:
    """Let a disabled account sign in again."""
    _set_active(username, active=True)


def _set_active(username: str, *, active: bool) -> None:
    from annae_server.staff import accounts

    with _changing(username) as (session, actor, account):
        accounts.set_access(session, actor, account, role=account.role, active=active)
    click.echo(f"{account.username} is {'active' if active else 'disabled'}.")


@contextmanager
def _transaction() -> Iterator[tuple["Session", "Actor"]]:
    from annae_server.operations.console import opened_services
    from annae_server.staff.access_log import Actor
    from annae_server.staff.accounts import AccountError

    try:
        with opened_services() as services, services.db.write() as session:
            yield session, Actor(clock=services.clock, username="(command)")
    except AccountError as error:
        raise click.ClickException(error.english) from error


@contextmanager
def _changing(username: str) -> Iterator[tuple["Session", "Actor", "StaffAccount"]]:
    from annae_server.staff import accounts

    with _transaction() as (session, actor):
        accounts.take_turn(session)
        if (account := accounts.find(session, username)) is None:
            raise click.ClickException(f"There is no account {username!r}. See `annae staff list`.")
        yield session, actor, account
