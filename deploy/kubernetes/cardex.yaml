# Three replicas on one PostgreSQL. It needs a secret named cardex, with the keys database-url and admin-key.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cardex
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: cardex}
  template:
    metadata:
      labels: {app.kubernetes.io/name: cardex}
    spec:
      # Service links would set CARDEX_PORT and the like, which are not settings.
      enableServiceLinks: false
      # Signing in with Kubernetes tokens needs this to be true.
      automountServiceAccountToken: false
      # The pause before stopping, and then server.shutdown_seconds.
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: cardex}
      containers:
        - name: cardex
          # Name the image that you built from deploy/Dockerfile.
          image: registry.example/cardex:0.1.0
          ports:
            - {name: http, containerPort: 8080}
          env:
            - name: CARDEX_STORAGE_DATABASE_URL
              valueFrom:
                secretKeyRef: {name: cardex, key: database-url}
            - name: CARDEX_AUTH_ADMIN_KEY
              valueFrom:
                secretKeyRef: {name: cardex, key: admin-key}
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            periodSeconds: 2
          lifecycle:
            # Lets the Service stop sending before the port closes.
            preStop:
              exec: {command: [sleep, "5"]}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /data}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: cache, emptyDir: {}}
        - {name: scratch, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: cardex
spec:
  selector: {app.kubernetes.io/name: cardex}
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cardex
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: cardex}
