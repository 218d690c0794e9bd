;;; emacs.el --- Edits a copy of tests/lsp/town  -*- lexical-binding: t; -*-

;;; Commentary:

;; It changes no file.

;;; Code:

(require 'crowdc)
(require 'ert)

(defun crowdc-test-face (text)
  "Give the face at the start of TEXT."
  (font-lock-ensure)
  (goto-char (point-min))
  (search-forward text)
  (get-text-property (match-beginning 0) 'face))

(ert-deftest crowdc-highlights ()
  (with-current-buffer (find-file-noselect "parts/well.sobj")
    (should (eq (crowdc-test-face "What is left") 'font-lock-comment-face))
    (should (eq (crowdc-test-face "GotoPos") 'font-lock-keyword-face))
    (should-not (crowdc-test-face "rim"))))

(ert-deftest crowdc-navigates-and-renames ()
  (find-file "parts/people.hpts")
  ;; Eglot connects after the command that opens a file.
  (let ((eglot-sync-connect t))
    (run-hooks 'post-command-hook))
  (should (eglot-current-server))
  (search-forward "old_well.b")
  (save-window-excursion
    (xref-find-definitions (xref-backend-identifier-at-point 'eglot))
    (should (eq major-mode 'crowdc-sobj-mode))
    (should (looking-at "buckets 2")))
  (let ((eglot-confirm-server-edits nil))
    (eglot-rename "pails"))
  (dolist (name '("people.hpts" "well.sobj" "town.vic"))
    (should (string-search "pails" (with-current-buffer name (buffer-string)))))
  (eglot-shutdown (eglot-current-server)))

;;; emacs.el ends here
