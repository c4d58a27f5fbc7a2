"""Certificates for servers on 127.0.0.1 and for their clients."""

import subprocess


def certify(folder, name, subject="/CN=test", issuer=None):
    """Makes NAME.crt and NAME.key. Without an issuer, it is its own authority."""
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
               "-nodes", "-days", "2", "-subj", subject, "-keyout", f"{name}.key",
               "-out", f"{name}.crt", "-addext", "subjectAltName=IP:127.0.0.1,DNS:api.test"]
    if issuer:
        command += ["-CA", f"{issuer}.crt", "-CAkey", f"{issuer}.key"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.crt", folder / f"{name}.key"
