apiVersion: v1
kind: Service
metadata:
  name: hub
spec:
  selector:
    app: crewdeck-hub
  ports:
    - name: https
      port: 4747
---
# There is one hub: its state is a SQLite file, beside the repositories in its home.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hub
spec:
  serviceName: hub
  replicas: 1
  selector:
    matchLabels:
      app: crewdeck-hub
  template:
    metadata:
      labels:
        app: crewdeck-hub
    spec:
      automountServiceAccountToken: false
      # For the sandbox in which verify runs what runners have sent.
      hostUsers: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: hub
          image: crewdeck
          args:
            - serve
            - --no-open
            - --host=0.0.0.0
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            - --public-url=https://localhost:4747
          securityContext:
            procMount: Unmasked
            appArmorProfile:
              type: Unconfined
            seccompProfile:
              type: Unconfined
          envFrom:
            - configMapRef:
                name: temporal
          ports:
            - containerPort: 4747
          readinessProbe:
            httpGet:
              path: /health
              port: 4747
              scheme: HTTPS
              # The hub answers only to its own names.
              httpHeaders:
                - name: Host
                  value: localhost
          resources:
            requests:
              cpu: "1"
              memory: 1Gi
          volumeMounts:
            - name: home
              mountPath: /home/node
            - name: tls
              mountPath: /tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: hub-tls
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 20Gi
