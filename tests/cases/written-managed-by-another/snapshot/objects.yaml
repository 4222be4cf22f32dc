apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: handoff
    uid: e8f76ef7-c0eb-57e9-a9dc-c7140d215676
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
              image: registry.example.com/ml/handoff:2.1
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
              image: registry.example.com/ml/handoff:2.1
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
      managedBy: kueue.x-k8s.io/multikueue
