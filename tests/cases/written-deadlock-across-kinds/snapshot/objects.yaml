apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v1
  kind: MPIJob
  metadata:
    name: left
    uid: 5360b995-007c-5132-b039-336ea97c5f2f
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
              image: registry.example.com/ml/left:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '3'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 3
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/left:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '8'
                requests:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '8'
    cleanPodPolicy: None
  status:
    startTime: '2026-07-08T10:00:00Z'
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/left is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: left-config
    uid: 1fc89452-7853-5f56-b92f-551057f78629
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: left
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: left
      uid: 5360b995-007c-5132-b039-336ea97c5f2f
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'left-worker-0 slots=1

      left-worker-1 slots=1

      left-worker-2 slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: left-worker-0
    uid: 680a0665-2f9a-5b25-a57e-b306c2580818
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: left
      training.kubeflow.org/replica-type: worker
      training.kubeflow.org/operator-name: mpijob-controller
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: left
      uid: 5360b995-007c-5132-b039-336ea97c5f2f
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/left:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - sleep
      - 365d
    restartPolicy: Never
    nodeName: gpu-1
  status:
    phase: Running
    startTime: '2026-07-08T10:00:01Z'
    podIP: 10.42.1.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Initialized
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:04Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/left:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: left-worker-1
    uid: 32155bda-cf06-5816-bb17-aff74acbf1d0
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: left
      training.kubeflow.org/replica-type: worker
      training.kubeflow.org/operator-name: mpijob-controller
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: left
      uid: 5360b995-007c-5132-b039-336ea97c5f2f
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/left:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - sleep
      - 365d
    restartPolicy: Never
    nodeName: gpu-2
  status:
    phase: Running
    startTime: '2026-07-08T10:00:01Z'
    podIP: 10.42.2.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Initialized
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:04Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/left:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: left-worker-2
    uid: 3d4ad117-1e74-5a71-bab6-32a1246e6407
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: left
      training.kubeflow.org/replica-type: worker
      training.kubeflow.org/operator-name: mpijob-controller
      training.kubeflow.org/replica-index: '2'
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: left
      uid: 5360b995-007c-5132-b039-336ea97c5f2f
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/left:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - sleep
      - 365d
    restartPolicy: Never
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/4 nodes are available: 4 Insufficient nvidia.com/gpu. preemption:
        0/4 nodes are available: 4 No preemption victims found for incoming pod.'
- apiVersion: v1
  kind: Pod
  metadata:
    name: left-launcher
    uid: bdf9c42b-088f-5abe-9ef1-6679fcd89e67
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: left
      training.kubeflow.org/replica-type: launcher
      training.kubeflow.org/operator-name: mpijob-controller
      training.kubeflow.org/job-role: master
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: left
      uid: 5360b995-007c-5132-b039-336ea97c5f2f
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/left:2.1
      command:
      - mpirun
      - --allow-run-as-root
      - -np
      - '3'
      - python
      - /srv/app/train.py
      env:
      - name: OMPI_MCA_orte_default_hostfile
        value: /etc/mpi/hostfile
    restartPolicy: OnFailure
    nodeName: cpu-1
    initContainers:
    - name: kubectl-delivery
      image: registry.example.com/mirror/kubectl-delivery:1.22
  status:
    phase: Pending
    startTime: '2026-07-08T10:00:06Z'
    podIP: 10.42.0.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:06Z'
    - type: Initialized
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: ContainersNotInitialized
      message: 'containers with incomplete status: [kubectl-delivery]'
    - type: Ready
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:06Z'
    containerStatuses:
    - name: launcher
      image: registry.example.com/ml/left:2.1
      ready: false
      restartCount: 0
      state:
        waiting:
          reason: PodInitializing
      lastState: {}
    initContainerStatuses:
    - name: kubectl-delivery
      image: registry.example.com/mirror/kubectl-delivery:1.22
      ready: false
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:08Z'
      lastState: {}
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-1
    uid: 2de91810-f3d4-5f0a-96a3-3db745996093
    creationTimestamp: '2026-06-28T00:00:00Z'
  spec: {}
  status:
    allocatable:
      cpu: '63'
      memory: 250Gi
      nvidia.com/gpu: '8'
      pods: '110'
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-06-28T00:00:00Z'
      reason: KubeletReady
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-2
    uid: eba70a2f-19db-5a6b-84f6-741c70d6af2d
    creationTimestamp: '2026-06-28T00:00:00Z'
  spec: {}
  status:
    allocatable:
      cpu: '63'
      memory: 250Gi
      nvidia.com/gpu: '8'
      pods: '110'
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-06-28T00:00:00Z'
      reason: KubeletReady
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-3
    uid: f6027ea8-7811-5922-ac92-e4801e362e55
    creationTimestamp: '2026-06-28T00:00:00Z'
  spec: {}
  status:
    allocatable:
      cpu: '63'
      memory: 250Gi
      nvidia.com/gpu: '8'
      pods: '110'
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-06-28T00:00:00Z'
      reason: KubeletReady
- apiVersion: v1
  kind: Node
  metadata:
    name: gpu-4
    uid: a91d8485-10eb-51a1-a7ba-9674d011e235
    creationTimestamp: '2026-06-28T00:00:00Z'
  spec: {}
  status:
    allocatable:
      cpu: '63'
      memory: 250Gi
      nvidia.com/gpu: '8'
      pods: '110'
    conditions:
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-06-28T00:00:00Z'
      reason: KubeletReady
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: right
    uid: a3756bdf-2587-581d-9051-7f0e3cc2c2d9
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
              image: registry.example.com/ml/right:2.1
              command:
              - mpirun
              - --allow-run-as-root
              - -np
              - '3'
              - python
              - /srv/app/train.py
      Worker:
        replicas: 3
        restartPolicy: Never
        template:
          spec:
            containers:
            - name: worker
              image: registry.example.com/ml/right:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '8'
                requests:
                  cpu: '8'
                  memory: 32Gi
                  nvidia.com/gpu: '8'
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
      message: MPIJob ml/right is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: right-config
    uid: b0cbf3dc-65fc-5b21-be95-b54e4d81544e
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: right
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: right
      uid: a3756bdf-2587-581d-9051-7f0e3cc2c2d9
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'right-worker-0.right.ml.svc slots=1

      right-worker-1.right.ml.svc slots=1

      right-worker-2.right.ml.svc slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: right-worker-0
    uid: d25e6998-615a-5195-b286-e9dd4baee37b
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: right
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: right
      uid: a3756bdf-2587-581d-9051-7f0e3cc2c2d9
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/right:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: right-worker-0
    subdomain: right
    nodeName: gpu-3
  status:
    phase: Running
    startTime: '2026-07-08T10:00:01Z'
    podIP: 10.42.3.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Initialized
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:04Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/right:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: right-worker-1
    uid: c568c9a3-71a2-500c-a470-0c08a4bb1399
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: right
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: right
      uid: a3756bdf-2587-581d-9051-7f0e3cc2c2d9
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/right:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: right-worker-1
    subdomain: right
    nodeName: gpu-4
  status:
    phase: Running
    startTime: '2026-07-08T10:00:01Z'
    podIP: 10.42.4.17
    conditions:
    - type: PodScheduled
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Initialized
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    - type: Ready
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:04Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/right:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: right-worker-2
    uid: 4a32c2a4-99c3-5d05-8f17-bf8523a30827
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: right
      training.kubeflow.org/job-role: worker
      training.kubeflow.org/operator-name: mpi-operator
      training.kubeflow.org/replica-index: '2'
    ownerReferences:
    - apiVersion: kubeflow.org/v2beta1
      kind: MPIJob
      name: right
      uid: a3756bdf-2587-581d-9051-7f0e3cc2c2d9
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/right:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
        requests:
          cpu: '8'
          memory: 32Gi
          nvidia.com/gpu: '8'
      command:
      - /usr/sbin/sshd
      - -De
    restartPolicy: Never
    hostname: right-worker-2
    subdomain: right
  status:
    phase: Pending
    conditions:
    - type: PodScheduled
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
      reason: Unschedulable
      message: '0/4 nodes are available: 4 Insufficient nvidia.com/gpu. preemption:
        0/4 nodes are available: 4 No preemption victims found for incoming pod.'
