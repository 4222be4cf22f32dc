{{- if .Values.serviceMonitor.enabled -}}
{{- $monitor := .Values.serviceMonitor -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "rankwatch.metadata" . | nindent 2 }}
    {{- with $monitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "rankwatch.selector" . | nindent 6 }}
  endpoints:
    - targetPort: 8080
      path: /metrics
      interval: {{ $monitor.interval }}
      {{- if $monitor.tokenSecret.name }}
      authorization:
        credentials:
          {{- toYaml $monitor.tokenSecret | nindent 10 }}
      {{- else if ne .Values.auth.mode "none" }}
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      {{- end }}
{{- end }}
