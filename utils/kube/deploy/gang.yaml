# Four pods that start together or not at all. The marks are Kueue's, which need no other object.
apiVersion: batch/v1
kind: Job
metadata: {name: sample-gang}
spec:
  completions: 4
  parallelism: 4
  template:
    metadata:
      labels:
        kueue.x-k8s.io/pod-group-name: sample-gang
      annotations:
        kueue.x-k8s.io/pod-group-total-count: "4"
        kueue.x-k8s.io/podset-preferred-topology: topology.kubernetes.io/zone
    spec:
      schedulerName: canopy
      restartPolicy: Never
      # With a deadline, it may pass a wider gang that it will not delay.
      activeDeadlineSeconds: 300
      containers:
        - name: worker
          image: busybox
          command: [sleep, "60"]
          resources:
            requests: {cpu: 100m, memory: 32Mi}
