apiVersion: v1
kind: List
items:
- apiVersion: kubeflow.org/v2beta1
  kind: MPIJob
  metadata:
    name: fresh
    uid: d3a282e9-71c5-5e9e-be84-b3a987842e68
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
              image: registry.example.com/ml/fresh:2.1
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
              image: registry.example.com/ml/fresh:2.1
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
