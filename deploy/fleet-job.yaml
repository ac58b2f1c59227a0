# Checks a fleet in four shards. It needs an image built from the Dockerfile, a Secret with the fleet's kubeconfig under
# the key `config`, and a ReadWriteMany claim for the reports. Afterwards: holdshort merge /reports/JOB-UID
apiVersion: batch/v1
kind: Job
metadata:
  name: holdshort-fleet
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 1
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true, fsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: check
          image: registry.example/holdshort:0.1.0
          command:
            - sh
            - -c
            # A verdict is the shard's work done. A folder for each Job keeps an older report from standing in.
            - |
              mkdir -p "/reports/$JOB"
              holdshort check --to "$TO" --all-contexts --shard "$JOB_COMPLETION_INDEX/$SHARDS" \
                --output "/reports/$JOB/$JOB_COMPLETION_INDEX.json"
              case $? in 0 | 1 | 3) ;; *) exit 1 ;; esac
          env:
            - {name: TO, value: "1.34"}
            # The same as `completions`.
            - {name: SHARDS, value: "4"}
            - {name: KUBECONFIG, value: /kube/config}
            - name: JOB
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/controller-uid']"}}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          volumeMounts:
            - {name: kubeconfig, mountPath: /kube, readOnly: true}
            - {name: reports, mountPath: /reports}
      volumes:
        - {name: kubeconfig, secret: {secretName: holdshort-fleet}}
        - {name: reports, persistentVolumeClaim: {claimName: holdshort-reports}}
