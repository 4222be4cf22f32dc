apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: sibling
    uid: 73d55295-8cbd-5551-9e96-8390aa6eb4e0
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
  spec:
    slotsPerWorker: 1
    mpiReplicaSpecs:
      Launcher:
        replicas: 1
        restartPolicy: OnFailure
        template:
          spec:
            containers:
            - name: launcher
              image: registry.example.com/ml/sibling:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '2'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 2
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/sibling:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                requests:
                  cpu: '8'
                  memory: 32Gi
    mpiImplementation: OpenMPI
    launcherCreationPolicy: WaitForWorkersReady
    runPolicy:
      cleanPodPolicy: None
  status:
    startTime: '2026-07-08T10:00:00Z'
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/sibling is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: sibling-config
    uid: 2045187f-2ecd-5f2c-aa09-8ebbca8566f6
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: sibling
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: sibling
      uid: 73d55295-8cbd-5551-9e96-8390aa6eb4e0
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'sibling-worker-0.sibling.ml.svc slots=1

      sibling-worker-1.sibling.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: sibling-worker-0
    uid: 03e6ac5d-355b-5d72-92ca-e591eb327a7b
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: sibling
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
      scheduling.x-k8s.io/pod-group: sibling
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: sibling
      uid: 73d55295-8cbd-5551-9e96-8390aa6eb4e0
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/sibling:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: sibling-worker-0
    subdomain: sibling
    schedulerName: scheduler-plugins-scheduler
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/4 nodes are available: pre-filter pod sibling-worker-0 cannot find
        enough sibling pods, current pods number: 2, minMember of group: 3.'
- apiVersion: v1
  kind: Pod
  metadata:
    name: sibling-worker-1
    uid: 123eeb30-ddbd-5941-9f3c-13f019596db2
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: sibling
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
      scheduling.x-k8s.io/pod-group: sibling
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: sibling
      uid: 73d55295-8cbd-5551-9e96-8390aa6eb4e0
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/sibling:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: sibling-worker-1
    subdomain: sibling
    schedulerName: scheduler-plugins-scheduler
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/4 nodes are available: pre-filter pod sibling-worker-0 cannot find
        enough sibling pods, current pods number: 2, minMember of group: 3.'
- apiVersion: scheduling.x-k8s.io/v1alpha1
  kind: PodGroup
  metadata:
    name: sibling
    uid: 753544e2-6539-5344-8f39-0dee94e18a2d
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: sibling
      uid: 73d55295-8cbd-5551-9e96-8390aa6eb4e0
      controller: true
      blockOwnerDeletion: true
  spec:
    minMember: 3
  status:
    phase: Pending
