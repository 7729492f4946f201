# kubectl apply -k deploy/kubernetes; docs/fleet.md names the two secrets to make first.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: crewdeck
resources: [hub.yaml, runners.yaml]
images:
  - name: crewdeck
    newName: registry.example.com/crewdeck
configMapGenerator:
  - name: temporal
    literals:
      - TEMPORAL_ADDRESS=temporal-frontend.temporal:7233
      - TEMPORAL_NAMESPACE=default
