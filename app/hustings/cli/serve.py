"""`hustings serve` and `hustings reset-key`."""

from typing import Annotated

import typer


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="The port to listen on.")] = 8000,
) -> None:
    """Run the service. It needs no configuration."""
    import uvicorn

    from hustings.api.app import create_app
    from hustings.store.database import Database
    from hustings.studies import keys
    from hustings.studies.config import Config

    config = Config()
    database = Database(config.database_url)
    key = keys.set_up(database, make_admin_key=config.admin_key is None)
    database.close()
    print(f"Data: {database.url}", flush=True)
    print(f"Sign in: http://{host}:{port}/" + (f"#key={key}" if key else ""), flush=True)
    proxies = config.trusted_proxies
    uvicorn.run(
        create_app(config),
        host=host,
        port=port,
        access_log=False,
        proxy_headers=bool(proxies),
        forwarded_allow_ips=proxies,
    )
