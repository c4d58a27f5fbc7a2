# t/kube/live runs these against a real API server, and test_live too.
canopy_pytests(Kube RESOURCE_KUBE resource-kube test_live)
