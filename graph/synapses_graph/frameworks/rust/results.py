"""The types that anyhow, serde_json, sqlx, Diesel and other common crates return."""

from pathlib import Path

from synapses_graph.wiring.models import Framework, Stub

_EXPORTS = (
    "{anyhow,eyre,color_eyre,color_eyre.eyre,miette,sqlx,rusqlite,serde_json,reqwest,actix_web}.Result=AnyResult",
    "{diesel.,diesel.prelude.,diesel.result.,}QueryResult",
    "{serde_json,serde_yaml,serde_urlencoded,toml}.{from_str,from_slice,from_value}=decode",
    "{tokio.sync,parking_lot}.{Mutex,RwLock}=AsyncLock",
    "sqlx.{query_as,query.QueryAs}",
)

FRAMEWORK = Framework(name="Rust's common crates", stub=Stub(Path(__file__).with_name("results.rs"), _EXPORTS))
