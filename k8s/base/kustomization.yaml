apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: annae
resources:
  - namespace.yaml
  - server.yaml
  - scaling.yaml
  - migration.yaml
  - retention.yaml
  - backup.yaml
  - gateway.yaml
  - network.yaml
# A generated name ends in a hash, so a change of settings rolls out, and back, like a change of image.
configMapGenerator:
  - name: annae
    literals:
      - ANNAE_METRICS_HOST=0.0.0.0
      - ANNAE_METRICS_PORT=9090
  - name: annae-backup
    files:
      - backup.sh
      - restore.sh
