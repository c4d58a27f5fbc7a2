# resource-kube with the least rights that it needs. Set the image, which Containerfile builds.
apiVersion: v1
kind: ServiceAccount
metadata: {name: canopy, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: canopy}
rules:
  # A dry run needs only `list` and `watch`.
  - apiGroups: [""]
    resources: [nodes, namespaces, pods, persistentvolumeclaims, persistentvolumes]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csinodes]
    verbs: [list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [list, watch]
  - apiGroups: [scheduling.x-k8s.io, scheduling.volcano.sh, scheduling.run.ai, scheduling.k8s.io]
    resources: [podgroups]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/binding, events]
    verbs: [create]
  # `get` settles a binding whose reply was lost, and `delete` preempts.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, delete]
  # To say why a pod waits, and to bind claims that wait for their first consumer.
  - apiGroups: [""]
    resources: [pods/status, persistentvolumeclaims, persistentvolumes]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: canopy}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: canopy}
subjects: [{kind: ServiceAccount, name: canopy, namespace: kube-system}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: canopy, namespace: kube-system}
rules:
  # A right to create cannot be held to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [canopy]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: canopy, namespace: kube-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: canopy}
subjects: [{kind: ServiceAccount, name: canopy, namespace: kube-system}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: canopy, namespace: kube-system}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: canopy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: canopy}
    spec:
      serviceAccountName: canopy
      # Without it, the scheduler could preempt itself.
      priorityClassName: system-cluster-critical
      containers:
        - name: canopy
          image: canopy
          args: ["--metrics-address=$(POD_IP):9090"]
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          ports: [{name: metrics, containerPort: 9090}]
          livenessProbe: {httpGet: {path: /healthz, port: metrics}}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
