# A runner keeps nothing that cannot be fetched again, and listens on loopback only.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: runners
spec:
  replicas: 4
  selector:
    matchLabels:
      app: crewdeck-runner
  template:
    metadata:
      labels:
        app: crewdeck-runner
    spec:
      automountServiceAccountToken: false
      # On SIGTERM a runner finishes its steps. If this passes first, they go to another.
      terminationGracePeriodSeconds: 1800
      # The sandbox is bubblewrap, which needs user namespaces and a /proc of its own.
      hostUsers: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
      containers:
        - name: runner
          image: crewdeck
          args: [runner, --pool, farm, --hub, "https://hub:4747", --slots, "2"]
          securityContext:
            procMount: Unmasked
            appArmorProfile:
              type: Unconfined
            seccompProfile:
              type: Unconfined
          envFrom:
            - configMapRef:
                name: temporal
            - secretRef:
                name: runner
          env:
            - name: NODE_EXTRA_CA_CERTS
              value: /tls/tls.crt
          resources:
            requests:
              cpu: "2"
              memory: 4Gi
          volumeMounts:
            - name: home
              mountPath: /home/node
            - name: certificate
              mountPath: /tls
              readOnly: true
      volumes:
        - name: home
          emptyDir: {}
        - name: certificate
          secret:
            secretName: hub-tls
            items:
              - key: tls.crt
                path: tls.crt
