import click

from annae_server.cli import counted


@click.command()
@click.option(
    "--name", prompt="The patient's name", help="Asked for if left out, which keeps it out of shell history."
)
@click.option(
    "--phone", prompt="Their phone, or their guardian's", help="Theirs or their guardian's; also asked for."
)
@click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
def erase(name: str, phone: str, yes: bool) -> None:
    """Erase one patient's personal data.

    Their coming visits are cancelled.
    """
    from sqlalchemy import select

    from annae_server.booking.errors import InvalidDetailError
    from annae_server.booking.patients import parse_phone
    from annae_server.booking.search import has_name, has_phone
    from annae_server.operations.console import opened_services
    from annae_server.operations.retention import erase_bookings
    from annae_server.schema import Booking
    from annae_server.staff.access_log import Action, Actor

    try:
        digits = parse_phone(phone)
    except InvalidDetailError:
        raise click.BadParameter("give a Korean number, like 010-1234-5678", param_hint="--phone") from None
    with opened_services() as services:
        theirs = select(Booking).where(has_name(services.keys, name), has_phone(services.keys, digits))
        with services.db.read() as session:
            bookings = session.scalars(theirs.order_by(Booking.starts_at)).all()
        if not bookings:
            raise click.ClickException("No booking has both that name and that phone.")
        for booking in bookings:
            click.echo(f"{booking.code}  {booking.day}  {booking.status}")
        if not yes:
            click.confirm("Erase these for good?", abort=True)
        with services.db.write() as session:
            erase_bookings(services, session, [booking.id for booking in bookings])
            actor = Actor(clock=services.clock, username="(command)")
            for booking in bookings:
                actor.record(session, Action.ERASE, booking.code, booking_id=booking.id)
    click.echo(f"Erased the personal data of {counted(len(bookings), 'booking')}.")
