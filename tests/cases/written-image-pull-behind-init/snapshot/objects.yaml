apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v1
  kind: MPIJob
  metadata:
    name: private
    uid: 1b2669ef-dd8c-5e2b-bb73-c2b48f326f21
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
              image: registry.example.com/ml/private:2.1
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
              image: registry.example.com/ml/private:2.1
              resources:
                limits:
                  cpu: '8'
                  memory: 32Gi
                requests:
                  cpu: '8'
                  memory: 32Gi
    cleanPodPolicy: None
  status:
    startTime: '2026-07-08T10:00:00Z'
    conditions:
    - type: Created
      status: 'True'
      lastTransitionTime: '2026-07-08T10:00:00Z'
      reason: MPIJobCreated
      message: MPIJob ml/private is created.
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: private-config
    uid: afece55c-f2e7-535c-bb0c-50c6f98f1bfb
    creationTimestamp: '2026-07-08T10:00:00Z'
    namespace: ml
    labels:
      app: private
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: private
      uid: 1b2669ef-dd8c-5e2b-bb73-c2b48f326f21
      controller: true
      blockOwnerDeletion: true
  data:
    hostfile: 'private-worker-0 slots=1

      private-worker-1 slots=1

      '
- apiVersion: v1
  kind: Pod
  metadata:
    name: private-worker-0
    uid: bbf7b20f-246e-501a-aae7-7d54a6cfe916
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: private
      training.kubeflow.org/replica-type: worker
      training.kubeflow.org/operator-name: mpijob-controller
      training.kubeflow.org/replica-index: '0'
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: private
      uid: 1b2669ef-dd8c-5e2b-bb73-c2b48f326f21
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/private:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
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
      image: registry.example.com/ml/private:2.1
      ready: true
      restartCount: 0
      state:
        running:
          startedAt: '2026-07-08T10:00:04Z'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: private-worker-1
    uid: 411ed653-4175-5938-a47e-9774ce0a27b5
    creationTimestamp: '2026-07-08T10:00:01Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: private
      training.kubeflow.org/replica-type: worker
      training.kubeflow.org/operator-name: mpijob-controller
      training.kubeflow.org/replica-index: '1'
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: private
      uid: 1b2669ef-dd8c-5e2b-bb73-c2b48f326f21
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: worker
      image: registry.example.com/ml/private:2.1
      resources:
        limits:
          cpu: '8'
          memory: 32Gi
        requests:
          cpu: '8'
          memory: 32Gi
      command:
      - sleep
      - 365d
    restartPolicy: Never
    nodeName: gpu-2
  status:
    phase: Pending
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
      status: 'False'
      lastTransitionTime: '2026-07-08T10:00:01Z'
    containerStatuses:
    - name: worker
      image: registry.example.com/ml/private:2.1
      ready: false
      restartCount: 0
      state:
        waiting:
          reason: ErrImagePull
          message: 'failed to pull and unpack image "registry.example.com/ml/private:2.1":
            failed to resolve reference "registry.example.com/ml/private:2.1": failed
            to authorize: failed to fetch anonymous token: unexpected status: 401
            Unauthorized'
      lastState: {}
- apiVersion: v1
  kind: Pod
  metadata:
    name: private-launcher
    uid: 8be3c57c-fb83-51d7-81ad-6ac9de73a1d5
    creationTimestamp: '2026-07-08T10:00:06Z'
    namespace: ml
    labels:
      training.kubeflow.org/job-name: private
      training.kubeflow.org/replica-type: launcher
      training.kubeflow.org/operator-name: mpijob-controller
      training.kubeflow.org/job-role: master
    ownerReferences:
    - apiVersion: kubeflow.org/v1
      kind: MPIJob
      name: private
      uid: 1b2669ef-dd8c-5e2b-bb73-c2b48f326f21
      controller: true
      blockOwnerDeletion: true
  spec:
    containers:
    - name: launcher
      image: registry.example.com/ml/private:2.1
      command:
      - mpirun
      - --allow-run-as-root
      - -np
      - '2'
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
      image: registry.example.com/ml/private:2.1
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
