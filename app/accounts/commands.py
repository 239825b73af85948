from typing import Annotated

import typer

from app.accounts.roles import Role
from app.base.cli import SiteOption, command_group

site_commands = command_group("site", "Add and change sites.")
token_commands = command_group("token", "Create tokens for the REST API.")
user_commands = command_group("user", "Add users and reset their passwords.")

Domain = Annotated[str, typer.Argument(metavar="DOMAIN", help="Such as news.example.")]
Aliases = Annotated[
    list[str] | None,
    typer.Option("--alias", metavar="HOST", help="Another host of the site; repeat for more."),
]
RoleOption = Annotated[Role, typer.Option(case_sensitive=False, help="What it may do.")]
ZONE_HELP = "The zone that days follow, such as Europe/Paris."


@site_commands.command("add")
def add_site(
    domain: Domain,
    aliases: Aliases = None,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help=ZONE_HELP)] = "UTC",
) -> None:
    """Add a site and print its snippet."""
    from app.accounts import sites
    from app.accounts.snippet import snippet
    from app.base.database import transaction
    from app.base.startup import start

    start()
    with transaction() as conn:
        site = sites.add_site(conn, domain, aliases or (), timezone)
    typer.echo(f"Added {site.domain}. Put this on its pages:\n{snippet(site)}")


@site_commands.command("list")
def list_sites() -> None:
    """List the sites, with their zones and aliases."""
    from app.accounts import sites
    from app.base.database import transaction
    from app.base.startup import start

    start()
    with transaction() as conn:
        for site in sites.list_sites(conn):
            typer.echo("\t".join([site.domain, site.timezone, *site.aliases]))


@site_commands.command("set")
def change_site(
    domain: Domain,
    aliases: Aliases = None,
    dropped: Annotated[
        list[str] | None,
        typer.Option("--drop-alias", metavar="HOST", help="An alias to take away."),
    ] = None,
    timezone: Annotated[str | None, typer.Option(metavar="ZONE", help=ZONE_HELP)] = None,
    idle_seconds: Annotated[
        float | None, typer.Option(min=5, max=3600, help="Time stops this long after an input.")
    ] = None,
    read_seconds: Annotated[
        float | None, typer.Option(min=0, max=600, help="Text on screen for longer is read.")
    ] = None,
    bounce_seconds: Annotated[
        float | None, typer.Option(min=0, max=600, help="A shorter view is a bounce.")
    ] = None,
    shallow_share: Annotated[
        float | None, typer.Option(min=0, max=1, help="A view that read less is shallow.")
    ] = None,
) -> None:
    """Change a site's aliases, zone or thresholds."""
    from app.accounts import sites
    from app.accounts.command_site import open_site

    with open_site(domain) as (conn, site):
        change = sites.SiteChange(
            aliases=sites.edited_aliases(site, aliases or (), dropped or ()),
            timezone=timezone,
            idle_seconds=idle_seconds,
            read_seconds=read_seconds,
            bounce_seconds=bounce_seconds,
            shallow_share=shallow_share,
        )
        changed = sites.change_site(conn, site, change)
    typer.echo(f"Changed {site.domain}.")
    if changed.thresholds != site.thresholds:
        typer.echo(f"To apply this to stored views: readgauge recompute --site {site.domain}")


@token_commands.command("create")
def create_token(
    domain: SiteOption,
    role: RoleOption = Role.VIEWER,
    name: Annotated[str, typer.Option(help="What the token is for.")] = "",
) -> None:
    """Print a new token. It cannot be shown again."""
    from app.accounts import tokens
    from app.accounts.command_site import open_site

    with open_site(domain) as (conn, site):
        secret = tokens.create_token(conn, site, role, name)
    typer.echo(secret)


@user_commands.command("add")
def add_user(
    email: Annotated[str, typer.Argument(metavar="EMAIL")],
    domain: Annotated[
        str | None, typer.Option("--site", metavar="DOMAIN", help="A site to give access to.")
    ] = None,
    role: Annotated[
        Role | None,
        typer.Option(case_sensitive=False, help="On that site. A new member is a viewer."),
    ] = None,
    owner: Annotated[
        bool, typer.Option("--owner", help="May add sites, and is an admin of all.")
    ] = False,
) -> None:
    """Print a one-time link that sets the password of a new or existing user.

    The first user added without a site owns the installation.
    """
    from app.accounts import passwords, sites, users
    from app.base.database import transaction
    from app.base.startup import start

    start()
    with transaction() as conn:
        is_first = not (domain or users.find_user(conn, email)) and users.is_unclaimed(conn)
        user = users.add_user(conn, email, is_owner=owner or is_first)
        roles = {site.id: held for site, held in users.user_grants(conn, user)}
        if domain:
            site = sites.get_site(conn, domain)
            users.set_role(conn, site, user, role or roles.get(site.id, Role.VIEWER))
        elif not user.is_owner and (role or not roles):
            typer.echo(f"{user.email} was given no access: name a site with --site.", err=True)
        link = passwords.password_link(conn, user)
    typer.echo(link)
