{{- if .Values.ingress.enabled -}}
{{- $ingress := .Values.ingress -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "rankwatch.metadata" . | nindent 2 }}
  {{- with $ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ . | quote }}
  {{- end }}
  {{- if and $ingress.tls $ingress.host }}
  tls:
    - hosts: [{{ $ingress.host | quote }}]
      {{- with $ingress.tlsSecretName }}
      secretName: {{ . | quote }}
      {{- end }}
  {{- end }}
  rules:
    - http:
        paths:
          - path: {{ include "rankwatch.rootPath" . | default "/" }}
            pathType: Prefix
            backend:
              service:
                name: {{ include "rankwatch.name" . }}
                port:
                  name: http
      {{- with $ingress.host }}
      host: {{ . | quote }}
      {{- end }}
{{- end }}
