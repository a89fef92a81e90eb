from pathlib import Path

import click

from annae_server.cli import needs_extra


@click.command()
@click.argument("manifests", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--image", help="The image to release, with a digest or a tag of its own.")
@click.option("--dry-run", is_flag=True, help="Have the cluster check everything, and change nothing.")
@click.option("--status", is_flag=True, help="Show what is running; fail unless all of it is available.")
@click.option("--namespace", help="Where --status looks.  [default: annae]")
@click.option(
    "--timeout", default=900, show_default=True, type=click.IntRange(1), help="Seconds to wait for each step."
)
@click.option("--kubeconfig", envvar="KUBECONFIG", help="[default: $KUBECONFIG or ~/.kube/config]")
@click.option("--context", help="A context of the kubeconfig other than its current one.")
def deploy(
    manifests: Path | None,
    image: str | None,
    dry_run: bool,
    status: bool,
    namespace: str | None,
    timeout: int,
    kubeconfig: str | None,
    context: str | None,
) -> None:
    """Release an image to Kubernetes.

    If the release fails, the servers go back to the last one.

    MANIFESTS is an overlay's folder, such as k8s/overlays/gke, or a file that was rendered from one.
    """
    if status and (manifests or image or dry_run):
        raise click.UsageError("--status takes no MANIFESTS, --image or --dry-run.")
    if not status and not (manifests and image):
        raise click.UsageError("Give MANIFESTS and --image, or --status.")
    if namespace and not status:
        raise click.UsageError("A release goes to the namespace that its manifests name.")
    with needs_extra("deploy"):
        from annae_server.deploy.cluster import connect
        from annae_server.deploy.errors import DeployError
        from annae_server.deploy.manifests import NAME, plan_release, read_manifests
        from annae_server.deploy.rollout import Rollout
        from annae_server.deploy.status import show_status

    try:
        release = plan_release(read_manifests(manifests), image) if manifests and image else None
        with connect(kubeconfig, context) as cluster:
            click.echo(f"Cluster: {cluster.address}")
            if release is None:
                show_status(cluster, namespace or NAME, click.echo)
            elif dry_run:
                Rollout(cluster, release, timeout, click.echo).rehearse()
            else:
                Rollout(cluster, release, timeout, click.echo).run()
    except DeployError as error:
        raise click.ClickException(str(error)) from error
