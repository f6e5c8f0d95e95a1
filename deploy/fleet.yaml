# Two warm servers of the demo. docs/servers.md says how to make the image and the secret.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: capsules
spec:
  replicas: 2
  template:
    spec:
      ports:
        # Tokens must name the first port.
        - name: game
          portPolicy: Dynamic
          containerPort: 7979
          protocol: UDP
      health:
        initialDelaySeconds: 5
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          securityContext:
            runAsNonRoot: true
            # Lets the server's user read the key, and nobody else.
            fsGroup: 10000
          containers:
            - name: server
              image: capsules-server
              args: ["server", "--agones", "--log-json", "--listen", "0.0.0.0:7979", "--metrics", "0.0.0.0:9100", "--key", "/secret/key"]
              resources:
                requests: { cpu: 500m, memory: 128Mi }
                limits: { memory: 512Mi }
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
              volumeMounts:
                - { name: key, mountPath: /secret, readOnly: true }
          volumes:
            - name: key
              secret:
                secretName: capsules
                defaultMode: 0440
