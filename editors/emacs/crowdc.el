;;; crowdc.el --- Modes for crowdc's languages  -*- lexical-binding: t; -*-

;; Package-Requires: ((emacs "29.1"))

;;; Commentary:

;; Major modes for .hpts, .vic and .sobj files, which start `crowdc lsp'
;; through Eglot.  Put this file on your `load-path', and (require 'crowdc).

;;; Code:

(require 'eglot)

(defvar crowdc-mode-syntax-table
  (let ((table (make-syntax-table prog-mode-syntax-table)))
    (modify-syntax-entry ?/ ". 124" table)
    (modify-syntax-entry ?* ". 23b" table)
    (modify-syntax-entry ?# "<" table)
    (modify-syntax-entry ?\n ">" table)
    (dolist (operator '(?+ ?- ?% ?= ?< ?> ?& ?|))
      (modify-syntax-entry operator "." table))
    table)
  "Comments and operators, which the three languages share.")

(defconst crowdc--highlights
  `((,(rx symbol-start upper (+ (any upper "_")) symbol-end) . font-lock-keyword-face)
    (,(regexp-opt '("if" "else" "while" "for" "break" "continue" "return") 'symbols) . font-lock-keyword-face)
    (,(regexp-opt '("true" "false" "none" "self") 'symbols) . font-lock-constant-face)
    (,(rx (group (+ (any alnum "_"))) "(") 1 'font-lock-function-call-face))
  "Highlighting that goes by the shape of a word.")

(define-derived-mode crowdc-mode prog-mode "crowdc"
  "The parent of the modes for crowdc's languages."
  (setq-local font-lock-defaults '(crowdc--highlights)
              comment-start "# "
              indent-tabs-mode nil
              tab-width 2)
  (eglot-ensure))

(define-derived-mode crowdc-hpts-mode crowdc-mode "hpts"
  "A major mode for crowdc's machines."
  (setq-local comment-start "// "))

(define-derived-mode crowdc-vic-mode crowdc-mode "vic"
  "A major mode for crowdc's scenes.")

(define-derived-mode crowdc-sobj-mode crowdc-mode "sobj"
  "A major mode for crowdc's smart objects."
  (font-lock-add-keywords nil `((,(rx bol (* blank) (group (+ (any alpha "_"))) symbol-end) 1 font-lock-keyword-face))))

(add-to-list 'auto-mode-alist '("\\.hpts\\'" . crowdc-hpts-mode))
(add-to-list 'auto-mode-alist '("\\.vic\\'" . crowdc-vic-mode))
(add-to-list 'auto-mode-alist '("\\.sobj\\'" . crowdc-sobj-mode))

;; One server takes all three, so that each sees the unsaved text of the others.
(add-to-list 'eglot-server-programs
             '(((crowdc-hpts-mode :language-id "hpts")
                (crowdc-vic-mode :language-id "vic")
                (crowdc-sobj-mode :language-id "sobj"))
               "crowdc" "lsp"))

(provide 'crowdc)

;;; crowdc.el ends here
